package io.zonewarden.platform.kubeconfig;

import io.netty.util.NetUtil;
import java.security.SecureRandom;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/** {@code tls-server-name}: the name that we ask for, and that the certificate must hold, whatever address we dial. */
final class ServerName {
    private final String name;
    private final List<SNIServerName> indication;

    /** @throws IllegalArgumentException if it is no host's name */
    ServerName(String name) {
        this.name = name.replaceFirst("\\.$", "");
        boolean address = NetUtil.isValidIpV4Address(name) || NetUtil.isValidIpV6Address(name);
        indication = address ? List.of() : List.of(new SNIHostName(this.name));
    }

    SSLContext applyTo(SSLContext context) {
        return new SSLContext(new Engines(context), context.getProvider(), context.getProtocol()) {};
    }

    private final class Engines extends SSLContextSpi {
        private final SSLContext context;

        Engines(SSLContext context) {
            this.context = context;
        }

        @Override
        protected SSLEngine engineCreateSSLEngine(String dialled, int port) {
            SSLEngine engine = context.createSSLEngine(name, port);
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setServerNames(indication);
            engine.setSSLParameters(parameters);
            return engine;
        }

        @Override
        protected SSLEngine engineCreateSSLEngine() {
            return engineCreateSSLEngine(name, -1);
        }

        @Override
        protected SSLSessionContext engineGetClientSessionContext() {
            return context.getClientSessionContext();
        }

        @Override
        protected SSLSessionContext engineGetServerSessionContext() {
            return context.getServerSessionContext();
        }

        @Override
        protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
            throw new UnsupportedOperationException("already initialised");
        }

        @Override
        protected SSLSocketFactory engineGetSocketFactory() {
            throw new UnsupportedOperationException("a socket would not check the name");
        }

        @Override
        protected SSLServerSocketFactory engineGetServerSocketFactory() {
            throw new UnsupportedOperationException("for clients only");
        }
    }
}
