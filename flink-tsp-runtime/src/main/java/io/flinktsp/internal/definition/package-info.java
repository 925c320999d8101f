/** What a user declared, checked and ready to ship to the TaskManagers. */
@NullMarked
package io.flinktsp.internal.definition;

import org.jspecify.annotations.NullMarked;
