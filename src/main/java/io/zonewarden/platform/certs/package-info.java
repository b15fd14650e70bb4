/** The certificates of our listeners: self-issued or read from files, and replaced without a restart. */
@NullMarked
package io.zonewarden.platform.certs;

import org.jspecify.annotations.NullMarked;
