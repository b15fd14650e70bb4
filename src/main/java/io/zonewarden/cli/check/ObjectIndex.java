package io.zonewarden.cli.check;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Facts about the input's objects. A repository often has one name in several environments, so a lookup gives the
 * nearest: in the same file, else in the same kustomize build, else by the closest common folder.
 */
final class ObjectIndex<T> {
    /**
     * @param values more than one if several objects are equally near, and differ
     * @param sameEnvironment whether they surely belong with the object that asked
     * @param patched whether a kustomize patch may change them
     */
    record Match<T>(Set<T> values, boolean sameEnvironment, boolean patched) {
        boolean certain() {
            return sameEnvironment && !patched;
        }

        Optional<T> only() {
            return values.size() == 1 ? values.stream().findFirst() : Optional.empty();
        }
    }

    record Id(String kind, String namespace, String name) {}

    private enum Reach {
        PATCHES,
        FILE,
        BUILD,
        FOLDER,
        BELOW_FOLDER
    }

    private record Scope(Id id, Reach reach, Path path, Optional<Path> build) {
        Scope(Id id, Reach reach, Path path) {
            this(id, reach, path, Optional.empty());
        }
    }

    private final Map<Scope, Set<T>> values = new HashMap<>();
    private final Set<Scope> patched = new HashSet<>();

    void put(Id id, Origin origin, T value, boolean mayBePatched) {
        Set<Scope> scopes = new HashSet<>();
        Optional<Path> root = origin.build().map(Build::root);
        scopes.add(new Scope(id, Reach.FILE, origin.file(), root));
        root.ifPresent(path -> scopes.add(new Scope(id, origin.isPatch() ? Reach.PATCHES : Reach.BUILD, path)));
        for (Path home : List.of(origin.folder(), root.orElse(origin.folder()))) {
            scopes.add(new Scope(id, Reach.FOLDER, home));
            for (Path folder = home.getParent(); folder != null; folder = folder.getParent()) {
                scopes.add(new Scope(id, Reach.BELOW_FOLDER, folder));
            }
        }
        scopes.forEach(scope ->
                values.computeIfAbsent(scope, unused -> new LinkedHashSet<>(2)).add(value));
        if (mayBePatched) {
            patched.addAll(scopes);
        }
    }

    Match<T> nearest(Id id, Origin origin) {
        Optional<Path> root = origin.build().map(Build::root);
        Path home = root.orElse(origin.folder());
        List<Scope> scopes = new ArrayList<>();
        root.ifPresent(path -> scopes.add(new Scope(id, Reach.PATCHES, path)));
        scopes.add(new Scope(id, Reach.FILE, origin.file(), root));
        root.ifPresent(path -> scopes.add(new Scope(id, Reach.BUILD, path)));
        for (Path folder = home; folder != null; folder = folder.getParent()) {
            scopes.add(new Scope(id, Reach.FOLDER, folder));
            scopes.add(new Scope(id, Reach.BELOW_FOLDER, folder));
        }
        for (Scope scope : scopes) {
            Set<T> found = values.get(scope);
            if (found != null) {
                // A folder beside this one may be another environment, as test/ is to prod/.
                boolean beside =
                        scope.reach() == Reach.BELOW_FOLDER && !scope.path().equals(home);
                return new Match<>(found, !beside, patched.contains(scope));
            }
        }
        return new Match<>(Set.of(), false, false);
    }
}
