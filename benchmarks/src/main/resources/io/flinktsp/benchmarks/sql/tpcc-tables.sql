-- TPC-C's tables for PostgreSQL and SQLite. Money is in cents, rates in ten-thousandths, and dates in milliseconds.
-- Each database fills in its own options for a table.
CREATE TABLE item (i int PRIMARY KEY, image int, name text, price bigint, data text) {fixed};
CREATE TABLE warehouse (w int PRIMARY KEY, name text, address text, tax int, ytd bigint) {updated};
CREATE TABLE district (
  w int, d int, name text, address text, tax int, ytd bigint, next_order int, PRIMARY KEY (w, d)) {updated};
CREATE TABLE customer (
  w int, d int, c int, first text, middle text, last text, address text, phone text, since bigint, bad_credit int,
  credit_limit bigint, discount int, balance bigint, ytd bigint, payments int, deliveries int, data text,
  PRIMARY KEY (w, d, c)) {updated};
CREATE INDEX customer_by_name ON customer (w, d, last, first, c);
CREATE TABLE history (w int, d int, c int, paid_w int, paid_d int, date bigint, amount bigint, data text);
CREATE TABLE orders (
  w int, d int, o int, c int, entered bigint, carrier int, lines int, all_local int, PRIMARY KEY (w, d, o)) {updated};
CREATE INDEX orders_by_customer ON orders (w, d, c, o);
CREATE TABLE new_order (w int, d int, o int, PRIMARY KEY (w, d, o)) {fixed};
CREATE TABLE order_line (
  w int, d int, o int, n int, i int, supply_w int, delivered bigint, quantity int, amount bigint, info text,
  PRIMARY KEY (w, d, o, n)) {updated};
-- The ten districts' texts, of 24 characters each, are joined in info.
CREATE TABLE stock (
  w int, i int, quantity int, ytd int, orders int, remote_orders int, info text, data text, PRIMARY KEY (w, i)) {updated};
