/** A JUnit 5 extension that gives each test its own RDMA fabric. */
module io.jrxe.junit {
    requires transitive io.jrxe.engine;
    requires transitive org.junit.jupiter.api;

    exports io.jrxe.junit;

    opens io.jrxe.junit to
            org.junit.platform.commons;

    uses io.jrxe.engine.plan.NetworkPlan.Reader;
}
