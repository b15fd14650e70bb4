package io.zonewarden.cli.check;

import java.nio.file.Path;
import java.util.List;

/**
 * One outermost kustomization's view of a file. A base that three overlays use is in three builds.
 *
 * @param root that kustomization's folder
 * @param namespace the one that it gives to the file's objects; "" if they keep their own
 * @param patches of every kustomization between it and the file
 */
record Build(Path root, String namespace, List<Patch> patches) {}
