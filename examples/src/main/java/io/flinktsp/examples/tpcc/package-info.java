/**
 * A wholesale supplier derived from TPC-C. The application is the {@link
 * io.flinktsp.examples.tpcc.Schema}, the {@link io.flinktsp.examples.tpcc.Tables} and five
 * functions, such as {@link io.flinktsp.examples.tpcc.NewOrder}. The rest makes its input and
 * checks its results. Clause numbers are those of the specification's revision 5.11.
 */
@NullMarked
package io.flinktsp.examples.tpcc;

import org.jspecify.annotations.NullMarked;
