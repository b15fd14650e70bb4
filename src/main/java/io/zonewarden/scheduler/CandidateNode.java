package io.zonewarden.scheduler;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A Node on which the pod would fit.
 *
 * @param zone its zone label, or ""
 * @param json the Node as it was sent, unless only its name was
 */
record CandidateNode(String name, String zone, Optional<ByteBuffer> json) {}
