package io.zonewarden.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.json.Json;
import io.zonewarden.testing.Prerequisites;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A program that was written against the released jar still compiles and links against this one. */
class PublicApiTest {

    @Test
    void everyReleasedPublicTypeAndMemberIsStillThere() throws Exception {
        Path build = Prerequisites.releasedBuild();
        List<String> breaks = new ArrayList<>();
        try (URLClassLoader loader = new URLClassLoader(jarsIn(build), ClassLoader.getPlatformClassLoader())) {
            List<Class<?>> released = new ArrayList<>();
            for (String name : classNames(build)) {
                released.add(Class.forName(name, false, loader));
            }
            assertThat(released)
                    .as("the released classes, loaded apart from ours")
                    .anyMatch(type -> type.getName().equals(Json.class.getName()) && type != Json.class);
            Set<String> hidden = released.stream()
                    .filter(type -> !isPublic(type))
                    .map(Class::getName)
                    .collect(Collectors.toSet());
            for (Class<?> before :
                    released.stream().filter(PublicApiTest::isPublic).toList()) {
                try {
                    Class<?> now =
                            Class.forName(before.getName(), false, getClass().getClassLoader());
                    breaks(before, now, hidden).forEach(found -> breaks.add(before.getName() + " " + found));
                } catch (ClassNotFoundException e) {
                    breaks.add(before.getName() + " is gone");
                }
            }
        }
        assertThat(breaks).withFailMessage(() -> String.join("\n", breaks)).isEmpty();
    }

    @Test
    void eachKindOfBreakIsFound() {
        assertThat(breaks(Before.class, After.class, Set.of()))
                .containsExactlyInAnyOrder(
                        "lost: constructor(int)",
                        "lost: subtype of java.lang.Cloneable",
                        "lost: java.util.List<java.lang.String> names()",
                        "lost: static int count",
                        "lost: open to subclasses",
                        "makes subclasses implement: void added()");
    }

    public abstract static class Before implements Cloneable {
        public static int count;

        public Before(int size) {}

        public abstract List<String> names();
    }

    public abstract static sealed class After {
        public After(int size, int added) {}

        public List<Integer> names() {
            return List.of();
        }

        public abstract void added();

        abstract static non-sealed class Child extends After {
            Child() {
                super(0, 0);
            }
        }
    }

    /** @param hidden types that no other program could name, so a member that mentions one was never usable */
    private static List<String> breaks(Class<?> before, Class<?> now, Set<String> hidden) {
        Set<String> lost = promises(before);
        lost.removeAll(promises(now));
        lost.removeIf(promise -> Arrays.stream(promise.split("[^\\w.$]+")).anyMatch(hidden::contains));
        Set<String> demanded = isExtensible(before) ? abstractMethods(now) : new TreeSet<>();
        demanded.removeAll(abstractMethods(before));
        return Stream.concat(
                        lost.stream().map(promise -> "lost: " + promise),
                        demanded.stream().map(method -> "makes subclasses implement: " + method))
                .toList();
    }

    private static Set<String> promises(Class<?> type) {
        Set<String> promises = new TreeSet<>();
        if (isPublic(type)) {
            promises.add(type.isInterface() ? "public interface" : "public class");
        }
        if (isExtensible(type)) {
            promises.add("open to subclasses");
        }
        supertypes(type)
                .filter(PublicApiTest::isPublic)
                .forEach(parent -> promises.add("subtype of " + parent.getName()));
        Stream.<Member[]>of(type.getConstructors(), type.getMethods(), type.getFields())
                .flatMap(Arrays::stream)
                .forEach(member -> promises.add(describe(member)));
        return promises;
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.<Class<?>>concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .flatMap(parent -> Stream.concat(Stream.of(parent), supertypes(parent)));
    }

    private static Set<String> abstractMethods(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .map(PublicApiTest::describe)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String describe(Member member) {
        String scope = Modifier.isStatic(member.getModifiers()) ? "static " : "";
        if (member instanceof Field field) {
            return scope + field.getGenericType().getTypeName() + " " + field.getName();
        }
        String parameters = Arrays.stream(((Executable) member).getGenericParameterTypes())
                .map(Type::getTypeName)
                .collect(Collectors.joining(", ", "(", ")"));
        return member instanceof Constructor<?>
                ? "constructor" + parameters
                : scope + ((Method) member).getGenericReturnType().getTypeName() + " " + member.getName() + parameters;
    }

    private static boolean isPublic(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isPublic(type.getEnclosingClass()));
    }

    private static boolean isExtensible(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && (type.isInterface() || type.getConstructors().length > 0);
    }

    private static URL[] jarsIn(Path build) throws IOException {
        List<URL> jars = new ArrayList<>();
        for (String folder : List.of("app", "lib/main", "lib/boot")) {
            for (Path jar : list(build.resolve(folder))) {
                jars.add(jar.toUri().toURL());
            }
        }
        return jars.toArray(URL[]::new);
    }

    private static List<String> classNames(Path build) throws IOException {
        try (JarFile jar = new JarFile(list(build.resolve("app")).get(0).toFile())) {
            return jar.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.endsWith(".class"))
                    .map(name -> name.replaceFirst("\\.class$", "").replace('/', '.'))
                    .toList();
        }
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
