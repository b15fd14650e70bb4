/**
 * Connects to our own API server as kubectl would. fabric8 carries the requests, but its loader is not used: it drops
 * impersonation, token files and proxies, and runs plugins through a shell.
 */
@NullMarked
package io.zonewarden.platform.kubeconfig;

import org.jspecify.annotations.NullMarked;
