/** AdmissionReview in, verdict and JSON Patch out. The rules are in the packages below. */
@NullMarked
package io.zonewarden.webhook;

import org.jspecify.annotations.NullMarked;
