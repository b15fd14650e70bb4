package io.zonewarden.platform.certs;

import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.kube.Pem;
import io.zonewarden.platform.kube.UnusableCertificateException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jboss.logging.Logger;

/**
 * Follows certificates in files. It compares content, so it sees Kubernetes' symlink swap and an edit in place alike.
 * Files that are unusable at start are a {@link ConfigurationException}; later, the last good ones stay in use.
 */
public final class CertificateFiles {
    private static final Logger LOG = Logger.getLogger(CertificateFiles.class);
    /** The most that a Secret holds. */
    private static final int MAX_BYTES = 1 << 20;

    private final MeterRegistry registry;
    private final Clock clock;
    private final List<WatchedFiles> followed = new CopyOnWriteArrayList<>();

    /** Where a certificate comes from: its name in metrics, and the variable that gave its path. */
    public record Source(String name, String variable, Path path) {}

    CertificateFiles(MeterRegistry registry, Clock clock) {
        this.registry = registry;
        this.clock = clock;
    }

    /** Loads a folder's {@code tls.crt} and {@code tls.key} into {@code keys}, now and whenever they change. */
    public void serve(Source folder, ServingKeys keys) {
        List<Path> files =
                List.of(folder.path().resolve("tls.crt"), folder.path().resolve("tls.key"));
        follow(folder, files, contents -> {
            CertifiedKey identity = CertifiedKey.read(contents.get(0), contents.get(1));
            Instant end = identity.certificate().getNotAfter().toInstant();
            if (end.isBefore(clock.instant())) {
                String problem = files.get(0) + " expired at " + end + "; renew it";
                if (keys.current().isPresent()) {
                    throw new UnusableCertificateException(problem);
                }
                // Refusing to start would stop the reconcilers too.
                LOG.warn(problem);
            }
            keys.use(identity);
            return identity.chain();
        });
    }

    /** Trusts the clients of the CAs in a file: those with one of these common names, or all if none is given. */
    public ClientTrust trust(Source file, Set<String> names) {
        ClientTrust trust = new ClientTrust(names);
        authorities(file, trust::use);
        return trust;
    }

    void authorities(Source file, Consumer<List<X509Certificate>> user) {
        follow(file, List.of(file.path()), contents -> {
            List<X509Certificate> authorities = contents.get(0).certificates();
            user.accept(authorities);
            return authorities;
        });
    }

    void reload() {
        for (WatchedFiles files : followed) {
            try {
                files.load();
                files.status.current();
            } catch (RuntimeException e) {
                files.status.failed(e);
            }
        }
    }

    private void follow(Source source, List<Path> paths, Function<List<Pem>, List<X509Certificate>> user) {
        WatchedFiles files = new WatchedFiles(paths, user, new CertificateStatus(source.name(), registry));
        try {
            files.load();
        } catch (UnusableCertificateException e) {
            throw new ConfigurationException(source.variable(), source.path().toString(), e.getMessage());
        }
        followed.add(files);
    }

    private static Pem read(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new UnusableCertificateException("there is no file " + file + "; create it or correct the path");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new UnusableCertificateException(file + " is larger than 1 MiB; keep only what is needed");
            }
            return Pem.decode(file.toString(), bytes);
        } catch (AccessDeniedException e) {
            throw new UnusableCertificateException(file + " is not readable by this user; change its mode or owner");
        } catch (IOException e) {
            throw new UnusableCertificateException(file + " cannot be read: " + e.getMessage());
        }
    }

    private static final class WatchedFiles {
        private final List<Path> paths;
        private final Function<List<Pem>, List<X509Certificate>> user;
        private final CertificateStatus status;
        private List<Pem> loaded = List.of();

        WatchedFiles(List<Path> paths, Function<List<Pem>, List<X509Certificate>> user, CertificateStatus status) {
            this.paths = paths;
            this.user = user;
            this.status = status;
        }

        void load() {
            List<Pem> contents = paths.stream().map(CertificateFiles::read).toList();
            if (!contents.equals(loaded)) {
                status.using(user.apply(contents));
                loaded = contents;
            }
        }
    }
}
