/** AdmissionReview in, verdict and JSON Patch out. Knows no rule. */
@NullMarked
package io.zonewarden.admission;

import org.jspecify.annotations.NullMarked;
