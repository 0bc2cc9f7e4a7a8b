/** Values as users write them in flags, fault rules and scripts. It is not exported. */
@NullMarked
package io.jrxe.engine.literal;

import org.jspecify.annotations.NullMarked;
