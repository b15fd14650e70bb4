package io.zonewarden.platform.certs;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Gives each handshake the newest certificate, so a listener needs no restart, and can open before it has one. */
public final class ServingKeys extends X509ExtendedKeyManager {
    private record Entry(String alias, CertifiedKey identity) {}

    /** The newest first. The one before it stays, because a handshake under way may still ask for its key. */
    private volatile List<Entry> entries = List.of();

    private long generation;

    synchronized void use(CertifiedKey identity) {
        if (!current().equals(Optional.of(identity))) {
            Entry entry = new Entry(String.valueOf(++generation), identity);
            entries = entries.isEmpty() ? List.of(entry) : List.of(entry, entries.get(0));
        }
    }

    Optional<CertifiedKey> current() {
        return entries.stream().findFirst().map(Entry::identity);
    }

    @Override
    public String[] getServerAliases(String keyType, Principal @Nullable [] issuers) {
        return entries.stream()
                .limit(1)
                .filter(entry -> entry.identity().key().getAlgorithm().equals(keyType))
                .map(Entry::alias)
                .toArray(String[]::new);
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, @Nullable Socket socket) {
        String[] aliases = getServerAliases(keyType, issuers);
        return aliases.length == 0 ? null : aliases[0];
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
        return chooseServerAlias(keyType, issuers, null);
    }

    @Override
    public X509Certificate @Nullable [] getCertificateChain(String alias) {
        return find(alias)
                .map(identity -> identity.chain().toArray(new X509Certificate[0]))
                .orElse(null);
    }

    @Override
    public @Nullable PrivateKey getPrivateKey(String alias) {
        return find(alias).map(CertifiedKey::key).orElse(null);
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        return new String[0];
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return null;
    }

    private Optional<CertifiedKey> find(String alias) {
        return entries.stream()
                .filter(entry -> entry.alias().equals(alias))
                .map(Entry::identity)
                .findFirst();
    }
}
