package io.flinktsp.internal.window;

/** The stores of one operator, as one of them reaches the others in a {@link Regrouping}. */
public interface Peers {
  /** Tells this store's greatest frontier, waits for all stores, and returns the greatest. */
  long meet(long frontier) throws Exception;

  /** Sends a parcel to the store of its slice. It may wait, and receive parcels meanwhile. */
  void send(byte[] parcel, Receiver receiver) throws Exception;

  /** Receives parcels until all stores have sent theirs. */
  void finish(Receiver receiver) throws Exception;

  /** Takes the parcels for this store's slices. */
  interface Receiver {
    void receive(byte[] parcel) throws Exception;
  }
}
