package io.jrxe.engine.device.verbs;

/** Warns, once, that a region is being closed under unfinished work. So a fatal warning refuses only the first close. */
final class RegionUseCheck {
    private boolean reported;

    void beforeClose(Handle region, ProtectionDomainHandle pd, int key) {
        if (!reported) {
            pd.device.regions.users.beforeDeregistering(region, key, () -> reported = true);
        }
    }
}
