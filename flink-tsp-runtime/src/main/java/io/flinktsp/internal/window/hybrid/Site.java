package io.flinktsp.internal.window.hybrid;

import java.util.List;

/**
 * The memory for the threads of one node.
 *
 * @param dram the id of its DRAM node
 * @param hbm its local HBM nodes, of which there may be none
 */
record Site(int dram, List<HbmNode> hbm) {}
