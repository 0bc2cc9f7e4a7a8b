/** Work queues and completion queues. The transport sees receives and completions only through interfaces. */
@NullMarked
package io.jrxe.engine.core.queue;

import org.jspecify.annotations.NullMarked;
