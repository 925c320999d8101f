-- TPC-C's transactions for PostgreSQL. Each returns what TpccResults makes of the answer.
CREATE FUNCTION find_customer(_w int, _d int, _c int, _last text) RETURNS int LANGUAGE plpgsql STABLE AS $$
DECLARE
  namesakes int[];
BEGIN
  IF _last IS NULL THEN
    RETURN _c;
  END IF;
  namesakes := ARRAY(SELECT c FROM customer WHERE w = _w AND d = _d AND last = _last ORDER BY first, c);
  RETURN namesakes[(cardinality(namesakes) + 1) / 2];
END $$;

-- The lines are triples of item, supplying warehouse and quantity.
CREATE FUNCTION new_order(_w int, _d int, _c int, _lines int[], _now bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  _count int := cardinality(_lines) / 3;
  _items item[];
  _item item;
  _stock record;
  _order record;
  _rates record;
  _supplier int;
  _quantity int;
  _sum bigint := 0;
  _left bigint := 0;
  _brands int := 0;
  _local int := 1;
BEGIN
  -- Looking the items up first saves a subtransaction for the one order in a hundred that fails.
  FOR k IN 1.._count LOOP
    SELECT * INTO _item FROM item WHERE i = _lines[3 * k - 2];
    IF NOT FOUND THEN
      RETURN -1;
    END IF;
    _items[k] := _item;
  END LOOP;
  UPDATE district SET next_order = next_order + 1 WHERE w = _w AND d = _d RETURNING next_order - 1 AS o, tax INTO _order;
  SELECT c.discount, c.last, h.tax INTO _rates FROM customer c, warehouse h WHERE c.w = _w AND c.d = _d AND c.c = _c AND h.w = _w;
  FOR k IN 1.._count LOOP
    _item := _items[k];
    _supplier := _lines[3 * k - 1];
    _quantity := _lines[3 * k];
    UPDATE stock
    SET quantity = quantity - _quantity + CASE WHEN quantity - _quantity < 10 THEN 91 ELSE 0 END,
      ytd = ytd + _quantity, orders = orders + 1, remote_orders = remote_orders + (_supplier <> _w)::int
    WHERE w = _supplier AND i = _item.i
    RETURNING quantity, substr(info, 24 * _d - 23, 24) AS info, data INTO _stock;
    INSERT INTO order_line VALUES (_w, _d, _order.o, k, _item.i, _supplier, NULL, _quantity, _quantity * _item.price, _stock.info);
    _sum := _sum + _quantity * _item.price;
    _left := _left + _stock.quantity;
    _brands := _brands + (strpos(_item.data, 'ORIGINAL') > 0 AND strpos(_stock.data, 'ORIGINAL') > 0)::int;
    _local := _local & (_supplier = _w)::int;
  END LOOP;
  INSERT INTO orders VALUES (_w, _d, _order.o, _c, _now, NULL, _count, _local);
  INSERT INTO new_order VALUES (_w, _d, _order.o);
  _sum := (_sum * (10000 - _rates.discount) * (10000 + _rates.tax + _order.tax) + 50000000) / 100000000;
  RETURN ((_order.o::bigint * 31 + _sum) * 31 + _left) * 31 + _brands + length(_rates.last);
END $$;

CREATE FUNCTION payment(_w int, _d int, _cw int, _cd int, _c int, _amount bigint, _now bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  _warehouse record;
  _district record;
  _payer record;
BEGIN
  UPDATE warehouse SET ytd = ytd + _amount WHERE w = _w RETURNING name, address INTO _warehouse;
  UPDATE district SET ytd = ytd + _amount WHERE w = _w AND d = _d RETURNING name, address INTO _district;
  UPDATE customer
  SET balance = balance - _amount, ytd = ytd + _amount, payments = payments + 1,
    data = CASE WHEN bad_credit = 0 THEN data
      ELSE left(concat_ws(' ', _c, _cd, _cw, _d, _w, (_amount / 100.0)::numeric(12, 2)) || '|' || data, 500) END
  WHERE w = _cw AND d = _cd AND c = _c
  RETURNING balance, address, CASE WHEN bad_credit = 0 THEN 0 ELSE strpos(data, '|') END AS note INTO _payer;
  INSERT INTO history VALUES (_cw, _cd, _c, _w, _d, _now, _amount, _warehouse.name || '    ' || _district.name);
  RETURN (_c::bigint * 31 + abs(_payer.balance)) * 31 + _payer.note
    + length(_warehouse.address) + length(_district.address) + length(_payer.address);
END $$;

CREATE FUNCTION order_status(_w int, _d int, _c int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
  _balance bigint;
  _order record;
  _lines bigint;
BEGIN
  SELECT balance INTO _balance FROM customer WHERE w = _w AND d = _d AND c = _c;
  SELECT o, carrier INTO _order FROM orders WHERE w = _w AND d = _d AND c = _c ORDER BY o DESC LIMIT 1;
  SELECT sum(amount + i + (delivered IS NOT NULL)::int) INTO _lines FROM order_line WHERE w = _w AND d = _d AND o = _order.o;
  RETURN ((abs(_balance) * 31 + _order.o) * 31 + coalesce(_order.carrier, 0)) * 31 + _lines;
END $$;

CREATE FUNCTION delivery(_w int, _carrier int, _now bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  _o int;
  _c int;
  _delivered bigint := 0;
BEGIN
  FOR _d IN 1..10 LOOP
    SELECT o INTO _o FROM new_order WHERE w = _w AND d = _d ORDER BY o LIMIT 1;
    CONTINUE WHEN NOT FOUND;
    DELETE FROM new_order WHERE w = _w AND d = _d AND o = _o;
    UPDATE orders SET carrier = _carrier WHERE w = _w AND d = _d AND o = _o RETURNING c INTO _c;
    WITH lines AS (UPDATE order_line SET delivered = _now WHERE w = _w AND d = _d AND o = _o RETURNING amount)
    UPDATE customer SET balance = balance + (SELECT sum(amount) FROM lines), deliveries = deliveries + 1
    WHERE w = _w AND d = _d AND c = _c;
    _delivered := _delivered + _o;
  END LOOP;
  RETURN _delivered;
END $$;

CREATE FUNCTION stock_level(_w int, _d int, _threshold int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
  _next int := (SELECT next_order FROM district WHERE w = _w AND d = _d);
BEGIN
  RETURN (
    SELECT count(*) FROM stock
    WHERE w = _w AND quantity < _threshold
      AND i = ANY (ARRAY(SELECT i FROM order_line WHERE w = _w AND d = _d AND o >= _next - 20 AND o < _next)));
END $$;

-- Each request is its kind, how many numbers follow, and those. It has a last name or null, and a date.
CREATE FUNCTION run(a int[], names text[], dates bigint[])
RETURNS bigint[] LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  results bigint[];
  p int := 1;
BEGIN
  FOR k IN 1..cardinality(dates) LOOP
    results[k] := CASE a[p]
      WHEN 1 THEN new_order(a[p + 2], a[p + 3], a[p + 4], a[p + 5 : p + 1 + a[p + 1]], dates[k])
      WHEN 2 THEN payment(
        a[p + 2], a[p + 3], a[p + 4], a[p + 5], find_customer(a[p + 4], a[p + 5], a[p + 6], names[k]), a[p + 7], dates[k])
      WHEN 3 THEN order_status(a[p + 2], a[p + 3], find_customer(a[p + 2], a[p + 3], a[p + 4], names[k]))
      WHEN 4 THEN delivery(a[p + 2], a[p + 3], dates[k])
      WHEN 5 THEN stock_level(a[p + 2], a[p + 3], a[p + 4])
      ELSE 0 END;
    p := p + 2 + a[p + 1];
  END LOOP;
  RETURN results;
END $$;
