/** The controller runtime: informers, caches, work queues, Events and leader election. */
@NullMarked
package io.zonewarden.platform.controller;

import org.jspecify.annotations.NullMarked;
