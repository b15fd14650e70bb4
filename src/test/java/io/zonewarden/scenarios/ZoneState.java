package io.zonewarden.scenarios;

/** What the rig's cloud does in a zone. */
enum ZoneState {
    OK,
    /** New Machines never boot. */
    FULL,
    /** As full, and its Nodes are unreachable. */
    DOWN,
    /** As down, and deleting a Machine there hangs. */
    DARK,
    /** As down, and its Nodes are then deleted for good. */
    GONE,
    /** As down, and the cloud says that its VMs are off. */
    OFF,
    /** Its Nodes are Ready, and their pods are not. */
    GRAY
}
