/** Enforces the Pod Security Standards, and fills in the fields that they ask for. */
@NullMarked
package io.zonewarden.webhook.podsecurity;

import org.jspecify.annotations.NullMarked;
