/** Enforces the Pod Security Standards, and fills in the fields that they ask for. */
@NullMarked
package io.zonewarden.podsecurity;

import org.jspecify.annotations.NullMarked;
