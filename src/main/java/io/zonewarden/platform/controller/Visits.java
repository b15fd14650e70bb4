package io.zonewarden.platform.controller;

import io.zonewarden.platform.json.Key;

/** Runs work that blocks on a workload cluster. */
public interface Visits {
    /** Does not wait. Submit no more of the same work until this has ended. */
    void submit(Key cluster, Runnable work);
}
