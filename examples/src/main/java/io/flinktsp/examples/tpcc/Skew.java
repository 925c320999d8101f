package io.flinktsp.examples.tpcc;

import java.io.Serializable;

/**
 * Picks items, customers and last names by NURand, whose constants (2.1.6) follow from the seed.
 */
final class Skew implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Parameters parameters;
  private final int itemConstant;
  private final int customerConstant;
  private final int loadedNameConstant;
  private final int requestedNameConstant;

  Skew(Parameters parameters) {
    this.parameters = parameters;
    Dice dice = new Dice(parameters.seed(), Long.MIN_VALUE);
    itemConstant = dice.between(0, 8191);
    customerConstant = dice.between(0, 1023);
    // Clause 2.1.6.1 keeps the most common names from being the most requested ones.
    int delta;
    do {
      delta = dice.between(65, 119);
    } while (delta == 96 || delta == 112);
    loadedNameConstant = dice.between(0, 255 - delta);
    requestedNameConstant = loadedNameConstant + delta;
  }

  int item(Dice dice) {
    return dice.nonUniform(8191, itemConstant, 1, parameters.items());
  }

  int customer(Dice dice) {
    return dice.nonUniform(1023, customerConstant, 1, parameters.customers());
  }

  String loadedName(Dice dice) {
    return Dice.lastName(dice.nonUniform(255, loadedNameConstant, 0, parameters.lastNames() - 1));
  }

  String requestedName(Dice dice) {
    return Dice.lastName(
        dice.nonUniform(255, requestedNameConstant, 0, parameters.lastNames() - 1));
  }
}
