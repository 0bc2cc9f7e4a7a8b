/** The ids and event channels of librdmacm's API. The messages that they cause are the job of {@code core.cm}. */
@NullMarked
package io.jrxe.engine.device.cm;

import org.jspecify.annotations.NullMarked;
