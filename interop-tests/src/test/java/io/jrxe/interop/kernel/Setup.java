package io.jrxe.interop.kernel;

import io.jrxe.engine.Profile;
import io.jrxe.interop.support.IpVersion;
import java.util.stream.Stream;

/** Who makes the requests, over what path, and how jrxe is configured. */
record Setup(Side requester, IpVersion ip, int mtu, Profile profile, boolean offload) {
    static Setup of(Side requester, IpVersion ip, Profile profile) {
        return new Setup(requester, ip, 1024, profile, true);
    }

    /** Each side as the requester, under each profile. */
    static Stream<Setup> rolesAndProfiles() {
        return Stream.of(
                of(Side.JRXE, IpVersion.IPV4, Profile.STRICT),
                of(Side.JRXE, IpVersion.IPV6, Profile.LINUX),
                of(Side.LINUX, IpVersion.IPV6, Profile.STRICT),
                of(Side.LINUX, IpVersion.IPV4, Profile.LINUX));
    }

    Side responder() {
        return requester.other();
    }

    @Override
    public String toString() {
        return "%s requests, %s, MTU %d, %s, %s"
                .formatted(requester, ip, mtu, profile, offload ? "batched" : "no offload");
    }
}
