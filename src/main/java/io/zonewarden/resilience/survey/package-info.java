/** Whether each Cluster lives through the loss of any one failure domain. */
@NullMarked
package io.zonewarden.resilience.survey;

import org.jspecify.annotations.NullMarked;
