-- Oracle's built-in functions, its errors, and what translated PL/SQL calls.
CREATE SCHEMA sys;  -- what statements can name
CREATE SCHEMA src;  -- what the dictionary views show
CREATE SCHEMA impl; -- package bodies
DROP SCHEMA public;
GRANT USAGE ON SCHEMA sys TO PUBLIC;
CREATE EXTENSION plpgsql_check SCHEMA sys;

CREATE VIEW sys.dual AS SELECT 'X'::varchar(1) AS dummy;
GRANT SELECT ON sys.dual TO PUBLIC;

-- Errors. An ORA number travels as a SQLSTATE whose first digit is written as a letter from Q to Z.
CREATE FUNCTION sys.fail(code int, message text) RETURNS text STABLE LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = chr(ascii('Q') + code / 10000) || lpad((code % 10000)::text, 4, '0'), MESSAGE = coalesce(message, '');
END $$;
CREATE PROCEDURE sys.raise(code int, message text) LANGUAGE plpgsql AS $$ BEGIN PERFORM sys.fail(code, message); END $$;
CREATE FUNCTION sys.require(holds boolean, code int, message text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF holds IS NOT TRUE THEN CALL sys.raise(code, message); END IF;
END $$;
CREATE FUNCTION sys.unmodelled(what text) RETURNS text STABLE RETURN sys.fail(3001, format('stand-in: %s is not modelled', what));
CREATE PROCEDURE sys.raise_application_error(code numeric, message text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM sys.require(code BETWEEN -20999 AND -20000, 21000, 'error number argument to raise_application_error is out of range');
  CALL sys.raise(-code::int, message);
END $$;

CREATE FUNCTION sys.error_number(state text, message text) RETURNS int IMMUTABLE RETURN CASE
  WHEN state ~ '^[Q-Z]\d{4}$' THEN (ascii(state) - ascii('Q')) * 10000 + substr(state, 2)::int
  WHEN state = '42501' AND message ~ 'for (table|view)' THEN 942
  WHEN state = '42P16' AND message ~ 'multiple primary keys' THEN 2260
  WHEN state = '42701' AND message ~ 'already exists' THEN 1430
  WHEN state = '23514' AND message ~ '"bytes\$' THEN 12899
  WHEN state = '23505' AND message ~ 'could not create' THEN 2437
  WHEN state = '23502' AND message ~ 'contains null' THEN 1758
  ELSE coalesce(('{"42P07": 955, "42P01": 942, "42703": 904, "42883": 904, "3F000": 1918, "42702": 918, "42803": 979, "42701": 957,
    "42601": 900, "42804": 932, "428C9": 54013, "42501": 1031, "42710": 2264, "42704": 2443, "42809": 1702, "23505": 1, "23502": 1400,
    "23514": 2290, "22001": 12899, "22003": 1438, "22P02": 1722, "22007": 1858, "22008": 1847, "22012": 1476, "21000": 1427,
    "P0002": 1403, "P0003": 1422, "55P03": 54, "40P01": 60, "57014": 1013, "2D000": 3001, "0A000": 3001}'::jsonb ->> state)::int, 600) END;

-- No handler may hide that the stand-in fell short.
CREATE FUNCTION sys.caught(state text, message text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE code int := sys.error_number(state, message);
BEGIN
  PERFORM sys.require(code NOT IN (600, 3001), code, message);
  RETURN code;
END $$;
CREATE FUNCTION sys.sqlcode(code int) RETURNS int IMMUTABLE RETURN CASE code WHEN 1403 THEN 100 WHEN 6510 THEN 1 ELSE -code END;
CREATE FUNCTION sys.sqlerrm(code int, message text) RETURNS text IMMUTABLE RETURN 'ORA-' || lpad(code::text, 5, '0') || ': ' || message;

CREATE FUNCTION sys.setting(name text) RETURNS text STABLE RETURN nullif(current_setting('standin.' || name, true), '');

-- An error raised from a procedure would undo its work. This one waits until that work is committed.
CREATE PROCEDURE sys.raise_later(code int, message text) LANGUAGE sql AS
$$ SELECT set_config('standin.pending', code || ' ' || message, false) $$;
CREATE PROCEDURE sys.forget_pending() LANGUAGE sql AS $$ SELECT set_config('standin.pending', '', false) $$;
CREATE PROCEDURE sys.raise_pending() LANGUAGE plpgsql AS $$
DECLARE pending text := sys.setting('pending');
BEGIN
  PERFORM sys.require(pending IS NULL, split_part(pending, ' ', 1)::int, substring(pending FROM ' (.*)'));
END $$;

-- The compile step. A table that somebody has locked is taken on trust, since Oracle would not wait for it.
CREATE FUNCTION sys.compile_errors(routine regprocedure, trigger_table regclass = 0) RETURNS SETOF text
LANGUAGE sql SET lock_timeout = '20ms' AS $$
  SELECT message FROM sys.plpgsql_check_function_tb(routine, trigger_table, fatal_errors => false, other_warnings => false, extra_warnings => false)
  WHERE level = 'error' AND sqlstate NOT IN ('55P03', '55000')
$$;
CREATE PROCEDURE sys.compile_block(body text) LANGUAGE plpgsql AS $$
DECLARE problem text;
BEGIN
  BEGIN
    EXECUTE format('CREATE PROCEDURE pg_temp.block() LANGUAGE plpgsql AS %L', body);
    problem := (SELECT sys.compile_errors(to_regprocedure('pg_temp.block()')) LIMIT 1);
    DROP PROCEDURE pg_temp.block;
  EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_schema_name THEN
    problem := sqlerrm;
  END;
  PERFORM sys.require(problem IS NULL, 6550, problem);
END $$;

-- Dynamic SQL. The compile step cannot see through a volatile function.
CREATE FUNCTION sys.opaque(statement text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN statement; END $$;
CREATE FUNCTION sys.declaration(name text, value anycompatible) RETURNS text LANGUAGE sql AS
$$ SELECT format('%s %s := %L;', name, pg_typeof(value), value) $$;
CREATE FUNCTION sys.with_binds(body text, marker text, declarations text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN format('DO %L', overlay(body PLACING array_to_string(declarations, ' ') FROM strpos(body, marker) FOR length(marker)));
END $$;

-- Names. Oracle folds to upper case and PostgreSQL to lower, so each sees the other's names with the case swapped.
-- translate is slow, and few names are in mixed case.
CREATE FUNCTION sys.swapcase(text) RETURNS text IMMUTABLE RETURN CASE $1 WHEN lower($1) THEN upper($1) WHEN upper($1) THEN lower($1) ELSE translate($1,
  'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ', 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz') END COLLATE "default";
CREATE FUNCTION sys.login() RETURNS text STABLE RETURN sys.setting('user');
CREATE TYPE sys.qualified AS (owner text, name text);
-- Reads a name that was given to a package as a string.
CREATE FUNCTION sys.resolve(given text) RETURNS sys.qualified STABLE LANGUAGE plpgsql AS $$
DECLARE parts text[] := ARRAY(
  SELECT coalesce(part[1], upper(part[2])) FROM regexp_matches(given, '"([^"]+)"|([^."\s]+)', 'g') part);
BEGIN
  PERFORM sys.fail(931, format('missing identifier in %s', given))
  WHERE given IS NULL OR given !~ '^\s*(("[^"]+"|[A-Za-z][\w$#]*)\.)?("[^"]+"|[A-Za-z][\w$#]*)\s*$';
  RETURN (coalesce(parts[cardinality(parts) - 1], sys.login()), parts[cardinality(parts)]);
END $$;
-- Reads a name that was translated for PostgreSQL.
CREATE FUNCTION sys.resolve_translated(text) RETURNS sys.qualified STABLE RETURN sys.resolve(sys.swapcase($1));
CREATE FUNCTION sys.translated(n sys.qualified) RETURNS text IMMUTABLE RETURN format('%I.%I', sys.swapcase(n.owner), sys.swapcase(n.name));
CREATE FUNCTION sys.quoted(n sys.qualified) RETURNS text IMMUTABLE RETURN format('"%s"."%s"', n.owner, n.name);

-- DATE has whole seconds, and its arithmetic is in days.
CREATE DOMAIN sys.date AS timestamp(0);
CREATE FUNCTION sys.to_date(timestamp) RETURNS sys.date IMMUTABLE RETURN date_trunc('second', $1);
CREATE FUNCTION sys.days_between(sys.date, sys.date) RETURNS numeric IMMUTABLE RETURN extract(epoch FROM $1::timestamp - $2::timestamp) / 86400;
CREATE FUNCTION sys.days_later(sys.date, numeric) RETURNS sys.date IMMUTABLE RETURN $1::timestamp + $2 * interval '24 hours';
CREATE FUNCTION sys.days_earlier(sys.date, numeric) RETURNS sys.date IMMUTABLE RETURN sys.days_later($1, -$2);
CREATE OPERATOR sys.- (LEFTARG = sys.date, RIGHTARG = sys.date, FUNCTION = sys.days_between);
CREATE OPERATOR sys.+ (LEFTARG = sys.date, RIGHTARG = numeric, FUNCTION = sys.days_later);
CREATE OPERATOR sys.- (LEFTARG = sys.date, RIGHTARG = numeric, FUNCTION = sys.days_earlier);

CREATE FUNCTION sys.sys_extract_utc(timestamptz) RETURNS timestamp IMMUTABLE RETURN $1 AT TIME ZONE 'UTC';
CREATE FUNCTION sys.to_timestamp(text, text) RETURNS timestamp STABLE RETURN pg_catalog.to_timestamp($1, $2)::timestamp;
-- PostgreSQL reads the sign of a bare offset the other way round.
CREATE FUNCTION sys.from_tz(timestamp, text) RETURNS timestamptz IMMUTABLE RETURN
  CASE WHEN $2 ~ '^[-+]' THEN $1 AT TIME ZONE $2::interval ELSE $1 AT TIME ZONE $2 END;
-- A cast to TIMESTAMP WITH TIME ZONE takes the session's zone, for a value that has none.
CREATE FUNCTION sys.with_zone(timestamp) RETURNS timestamptz STABLE RETURN sys.from_tz($1, current_setting('standin.time_zone'));
CREATE FUNCTION sys.with_zone(sys.date) RETURNS timestamptz STABLE RETURN sys.with_zone($1::timestamp);
CREATE FUNCTION sys.with_zone(timestamptz) RETURNS timestamptz IMMUTABLE RETURN $1;
CREATE FUNCTION sys.numtodsinterval(amount numeric, unit text) RETURNS interval STABLE RETURN make_interval(secs => amount *
  coalesce('{"SECOND": 1, "MINUTE": 60, "HOUR": 3600, "DAY": 86400}'::jsonb ->> upper(unit), sys.fail(1760, 'illegal argument for function'))::numeric);

-- Numbers and text.
CREATE FUNCTION sys.round(float8, int) RETURNS numeric IMMUTABLE RETURN round($1::numeric, $2);
CREATE FUNCTION sys.to_number(text) RETURNS numeric IMMUTABLE RETURN $1::numeric;
CREATE FUNCTION sys.to_char(numeric) RETURNS text IMMUTABLE RETURN regexp_replace(trim_scale($1)::text, '^(-?)0\.', '\1.');
CREATE FUNCTION sys.to_char(text) RETURNS text IMMUTABLE RETURN $1;
CREATE FUNCTION sys.to_char(numeric, text) RETURNS text STABLE RETURN
  CASE WHEN $2 LIKE 'TM%' THEN sys.to_char($1) ELSE pg_catalog.to_char($1, $2) END;
CREATE FUNCTION sys.instr(text, text) RETURNS numeric IMMUTABLE RETURN strpos($1, $2);
CREATE FUNCTION sys.lengthb(text) RETURNS numeric IMMUTABLE RETURN octet_length($1);
-- A RAW is held as its hexadecimal text.
CREATE FUNCTION sys.hextoraw(text) RETURNS text IMMUTABLE RETURN upper(encode(decode($1, 'hex'), 'hex'));
CREATE FUNCTION sys.rawtohex(text) RETURNS text IMMUTABLE RETURN $1;

CREATE FUNCTION sys.joined(text, text) RETURNS text IMMUTABLE RETURN nullif(coalesce($1, '') || coalesce($2, ''), '');
CREATE FUNCTION sys.joined(text, numeric) RETURNS text IMMUTABLE RETURN sys.joined($1, sys.to_char($2));
CREATE FUNCTION sys.joined(numeric, text) RETURNS text IMMUTABLE RETURN sys.joined(sys.to_char($1), $2);
CREATE OPERATOR sys.||| (LEFTARG = text, RIGHTARG = text, FUNCTION = sys.joined);
CREATE OPERATOR sys.||| (LEFTARG = text, RIGHTARG = numeric, FUNCTION = sys.joined);
CREATE OPERATOR sys.||| (LEFTARG = numeric, RIGHTARG = text, FUNCTION = sys.joined);

-- Oracle's are NULL if any argument is.
CREATE FUNCTION sys.greatest(VARIADIC anycompatiblearray) RETURNS anycompatible IMMUTABLE LANGUAGE sql AS
$$ SELECT value FROM unnest($1) value ORDER BY value DESC NULLS FIRST LIMIT 1 $$;
CREATE FUNCTION sys.least(VARIADIC anycompatiblearray) RETURNS anycompatible IMMUTABLE LANGUAGE sql AS
$$ SELECT value FROM unnest($1) value ORDER BY value NULLS FIRST LIMIT 1 $$;

CREATE FUNCTION sys.yes_no(boolean) RETURNS text IMMUTABLE RETURN CASE WHEN $1 THEN 'YES' ELSE 'NO' END;
