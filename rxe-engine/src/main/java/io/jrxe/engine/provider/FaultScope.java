package io.jrxe.engine.provider;

/** The part of a device's work that a fault rule may act on, such as that of one process. It is asked under the lock. */
public interface FaultScope {
    FaultScope WHOLE_DEVICE = new FaultScope() {
        @Override
        public boolean hasQp(int number) {
            return true;
        }

        @Override
        public boolean hasPresentCall() {
            return true;
        }
    };

    boolean hasQp(int number);

    boolean hasPresentCall();
}
