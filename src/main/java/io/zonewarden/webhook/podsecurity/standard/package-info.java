/** The Pod Security Standards: one file a check, worded as Kubernetes words it. Knows no namespace and no request. */
@NullMarked
package io.zonewarden.webhook.podsecurity.standard;

import org.jspecify.annotations.NullMarked;
