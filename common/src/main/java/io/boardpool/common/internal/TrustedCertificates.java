package io.boardpool.common.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Trust in private certificate authorities. Both methods throw a message that can follow a flag's name. */
public final class TrustedCertificates {

    private TrustedCertificates() {}

    /** Trusts the authorities in a PEM text, and no others. */
    public static TrustManagerFactory only(String pem) {
        return trust(pem, false);
    }

    /** Trusts the authorities in a PEM text, beside the JVM's own. */
    public static X509TrustManager withJvmDefaults(String pem) {
        return (X509TrustManager) trust(pem, true).getTrustManagers()[0];
    }

    private static TrustManagerFactory trust(String pem, boolean withJvmDefaults) {
        try {
            List<Certificate> certificates = new ArrayList<>(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8))));
            if (certificates.isEmpty()) {
                throw new CertificateException();
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            if (withJvmDefaults) {
                factory.init((KeyStore) null);
                certificates.addAll(List.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers()));
            }
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : certificates) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
            factory.init(store);
            return factory;
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalArgumentException("holds no certificate. Give the authority's, in PEM form.", e);
        }
    }
}
