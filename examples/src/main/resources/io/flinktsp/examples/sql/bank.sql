-- A bank whose accounts open with 100. Ten transfers go round among three of them.
CREATE TABLE requests (
  id BIGINT,
  payer AS ARRAY['ann', 'bob', 'cy'][CAST(id * id % 3 AS INT) + 1],
  payee AS ARRAY['ann', 'bob', 'cy'][CAST((id * id + 1) % 3 AS INT) + 1],
  amount AS CAST(id * 7.25 AS DECIMAL(18, 2)),
  ts AS TO_TIMESTAMP_LTZ(id * 100, 3),
  WATERMARK FOR ts AS ts
) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '10');

CREATE TABLE answers (id BIGINT, payer STRING, amount DECIMAL(18, 2), status STRING, reason STRING, rest DECIMAL(18, 2))
  WITH ('connector' = 'print');

CREATE CATALOG bank WITH ('type' = 'tsp');

CREATE TABLE bank.`default`.accounts (id STRING PRIMARY KEY NOT ENFORCED, balance DECIMAL(18, 2) NOT NULL)
  WITH ('default.balance' = '100', 'check.insufficient funds' = 'balance >= 0');

CREATE TABLE bank.`default`.transfer (id BIGINT, payer STRING, payee STRING, amount DECIMAL(18, 2), ts TIMESTAMP_LTZ(3))
  WITH ('transaction' = '
    UPDATE accounts SET balance = balance - :amount WHERE id = :payer;
    UPDATE accounts SET balance = balance + :amount WHERE id = :payee;
    SELECT balance INTO :rest FROM accounts WHERE id = :payer;
    RETURN :rest');

EXECUTE STATEMENT SET BEGIN
  INSERT INTO bank.`default`.transfer SELECT id, payer, payee, amount, ts FROM requests;
  INSERT INTO answers SELECT id, payer, amount, status, reason, rest FROM bank.`default`.`transfer$outcomes`;
END;
