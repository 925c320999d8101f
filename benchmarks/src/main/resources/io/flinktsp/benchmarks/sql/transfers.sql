-- Typed transfers for PostgreSQL, in cents. A missing account has 1,000.00.
CREATE TABLE accounts (
  bank text, number text, balance bigint NOT NULL, count bigint NOT NULL, counterparty text NOT NULL,
  PRIMARY KEY (number, bank)
) WITH (fillfactor = 50);

CREATE FUNCTION run(from_banks text[], from_numbers text[], to_banks text[], to_numbers text[], cents bigint[])
RETURNS bigint[] LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
  results bigint[];
  t record;
  payer record;
  payee record;
BEGIN
  FOR t IN SELECT * FROM unnest(from_banks, from_numbers, to_banks, to_numbers, cents)
      AS u(from_bank, from_number, to_bank, to_number, amount) LOOP
    UPDATE accounts SET balance = balance - t.amount, count = count + 1, counterparty = t.to_number
    WHERE number = t.from_number AND bank = t.from_bank AND balance >= t.amount
    RETURNING balance, count INTO payer;
    IF NOT FOUND THEN
      INSERT INTO accounts VALUES (t.from_bank, t.from_number, 100000 - t.amount, 1, t.to_number)
      ON CONFLICT DO NOTHING RETURNING balance, count INTO payer;
      IF NOT FOUND THEN
        results := results || -1::bigint;
        CONTINUE;
      END IF;
    END IF;
    UPDATE accounts SET balance = balance + t.amount, count = count + 1, counterparty = t.from_number
    WHERE number = t.to_number AND bank = t.to_bank RETURNING balance, count INTO payee;
    IF NOT FOUND THEN
      INSERT INTO accounts VALUES (t.to_bank, t.to_number, 100000 + t.amount, 1, t.from_number)
      RETURNING balance, count INTO payee;
    END IF;
    results := results || ((payer.balance * 31 + payee.balance) * 31 + payer.count + payee.count);
  END LOOP;
  RETURN results;
END $$;
