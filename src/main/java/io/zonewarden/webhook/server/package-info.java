/** The routes, and what a request may cost. Knows no rule. */
@NullMarked
package io.zonewarden.webhook.server;

import org.jspecify.annotations.NullMarked;
