/** The verbs that an application programs against. */
module io.jrxe.verbs {
    requires static transitive org.jspecify;

    exports io.jrxe.verbs;
    exports io.jrxe.verbs.cm;
}
