/** What rules are called, what they report, and how loudly. */
@NullMarked
package io.zonewarden.clusterspec.findings;

import org.jspecify.annotations.NullMarked;
