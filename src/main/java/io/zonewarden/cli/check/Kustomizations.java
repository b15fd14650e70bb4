package io.zonewarden.cli.check;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The kustomizations around the input, and which of them use which file. */
final class Kustomizations {
    private final Map<Path, Optional<Kustomization>> byFolder = new HashMap<>();
    private final Map<Path, List<Kustomization>> resourceUsers = new HashMap<>();
    private final Map<Path, List<Kustomization>> patchUsers = new HashMap<>();
    private final Map<Path, List<Build>> buildsByFolder = new HashMap<>();

    /** Reads those in the folders above each file too, up to the repository's top, as a patch may be named alone. */
    static Kustomizations around(Collection<Path> files) {
        Kustomizations found = new Kustomizations();
        Set<Path> visited = new HashSet<>();
        for (Path file : files) {
            Path folder = file.getParent();
            while (folder != null && visited.add(folder)) {
                found.load(folder);
                folder = Files.exists(folder.resolve(".git")) ? null : folder.getParent();
            }
        }
        return found;
    }

    static Kustomizations in(Collection<Path> folders) {
        Kustomizations found = new Kustomizations();
        folders.forEach(found::load);
        return found;
    }

    /** Whether kustomize can build this folder, and no other kustomization uses it. */
    boolean isRoot(Path folder) {
        return !resourceUsers.containsKey(folder)
                && get(folder).filter(found -> !found.isComponent()).isPresent();
    }

    boolean isPatch(Path file) {
        return patchUsers.containsKey(file) && !resourceUsers.containsKey(file);
    }

    /** None for a file that no kustomization uses. */
    List<Build> buildsOf(Path path) {
        Map<List<Object>, Build> distinct = new LinkedHashMap<>();
        for (Kustomization user : (isPatch(path) ? patchUsers : resourceUsers).getOrDefault(path, List.of())) {
            builds(user).forEach(build -> distinct.putIfAbsent(List.of(build.root(), build.namespace()), build));
        }
        return List.copyOf(distinct.values());
    }

    private List<Build> builds(Kustomization kustomization) {
        Path folder = kustomization.folder();
        // The empty entry ends a cycle.
        List<Build> known = buildsByFolder.putIfAbsent(folder, List.of());
        if (known != null) {
            return known;
        }
        List<Patch> own = patchesOf(kustomization, new HashSet<>()).toList();
        List<Build> outer = buildsOf(folder);
        List<Build> builds = outer.isEmpty()
                ? List.of(new Build(folder, kustomization.namespace(), own))
                : outer.stream()
                        .map(build -> new Build(
                                build.root(),
                                build.namespace().isEmpty() ? kustomization.namespace() : build.namespace(),
                                Stream.concat(build.patches().stream(), own.stream())
                                        .toList()))
                        .toList();
        buildsByFolder.put(folder, builds);
        return builds;
    }

    private Stream<Patch> patchesOf(Kustomization kustomization, Set<Path> seen) {
        return Stream.concat(
                kustomization.patches().stream(),
                kustomization.components().stream()
                        .filter(seen::add)
                        .flatMap(folder -> get(folder).stream())
                        .flatMap(component -> patchesOf(component, seen)));
    }

    private Optional<Kustomization> get(Path folder) {
        return byFolder.getOrDefault(folder, Optional.empty());
    }

    private void load(Path folder) {
        if (byFolder.containsKey(folder)) {
            return;
        }
        Optional<Kustomization> found = Kustomization.in(folder);
        byFolder.put(folder, found);
        found.ifPresent(kustomization -> {
            kustomization
                    .patchFiles()
                    .forEach(file -> patchUsers
                            .computeIfAbsent(file, unused -> new ArrayList<>())
                            .add(kustomization));
            for (Path resource : kustomization.resources()) {
                resourceUsers
                        .computeIfAbsent(resource, unused -> new ArrayList<>())
                        .add(kustomization);
                if (Files.isDirectory(resource)) {
                    load(resource);
                }
            }
        });
    }
}
