-- Streaming Ledger for PostgreSQL. A missing row holds 0. Free space in each page keeps updates out of the index.
CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL) WITH (fillfactor = 50);
CREATE TABLE assets (id bigint PRIMARY KEY, balance bigint NOT NULL) WITH (fillfactor = 50);

-- A deposit has the account -1 as its payer.
CREATE FUNCTION run(
  from_accounts bigint[], from_assets bigint[], to_accounts bigint[], to_assets bigint[], money bigint[], units bigint[]
) RETURNS bigint[] LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
  results bigint[];
  debited bigint;
  account bigint;
  asset bigint;
BEGIN
  FOR i IN 1..cardinality(money) LOOP
    debited := 0;
    IF from_accounts[i] >= 0 THEN
      UPDATE accounts SET balance = balance - money[i]
      WHERE id = from_accounts[i] AND balance >= money[i]
        AND (SELECT balance FROM assets WHERE id = from_assets[i]) >= units[i]
      RETURNING balance INTO account;
      IF NOT FOUND THEN
        results[i] := -1;
        CONTINUE;
      END IF;
      UPDATE assets SET balance = balance - units[i] WHERE id = from_assets[i] RETURNING balance INTO asset;
      debited := account * 31 + asset;
    END IF;
    UPDATE accounts SET balance = balance + money[i] WHERE id = to_accounts[i] RETURNING balance INTO account;
    IF NOT FOUND THEN
      INSERT INTO accounts VALUES (to_accounts[i], money[i]) RETURNING balance INTO account;
    END IF;
    UPDATE assets SET balance = balance + units[i] WHERE id = to_assets[i] RETURNING balance INTO asset;
    IF NOT FOUND THEN
      INSERT INTO assets VALUES (to_assets[i], units[i]) RETURNING balance INTO asset;
    END IF;
    results[i] := (debited * 31 + account) * 31 + asset;
  END LOOP;
  RETURN results;
END $$;
