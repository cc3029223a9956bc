"""Which columns of a table hold positions, and in which unit."""

import re
from dataclasses import replace

from gazelab.errors import InputError
from gazelab.recordings.columns import Column, only, titles
from gazelab.recordings.imu_columns import Group, ImuColumns, groups_of, nearest, recognized
from gazelab.recordings.imu_formats import LENGTH_SPELLINGS, ImuFormat
from gazelab.recordings.poses import moves
from gazelab.recordings.settings import METRES_PER, MotionSettings
from gazelab.recordings.table import Table

LENGTH_LACK = (
    "the unit of its positions (give --length-unit m, cm, mm or in, or else --rotation-only)"
)


def with_positions(
    table: Table, form: ImuFormat, found: ImuColumns, given: MotionSettings
) -> ImuColumns:
    """The columns of whole poses if the table has them, and otherwise those that were `found`."""
    filled = [column for column in table.columns if table.sample(column)]
    taken = {*found.gyro, *found.orientation, *(c for accel in found.accels for c in accel)}
    free = [c for c in filled if c not in taken and (c.unit is None or _unit_of(c))]
    groups = groups_of(form.position, free)
    if given.rotation_only:
        if not groups:
            raise InputError(f"{table.path} has no positions. Leave --rotation-only out.")
        return found
    if given.position_columns:
        groups = [tuple(table.named(given.position_columns))]
        if len(groups[0]) != 3 or taken & set(groups[0]):
            raise InputError("--position-columns takes X Y Z, three columns with no other use.")
    posed: ImuColumns | None = found
    if found.gyro and groups:
        posed = None if given.columns else recognized(table, form, filled, with_gyro=False)
    if posed and (groups := nearest(groups, posed.signal, table)):
        remedy = "Choose with --position-columns X Y Z, or give --rotation-only."
        only([group[0] for group in groups], "the position", table.path, remedy)
        if _changes(table, groups[0]):
            return replace(posed, position=groups[0], accels=found.accels)
    if given.position_columns or given.length_unit:
        raise InputError(
            f"{table.path} has no positions that change, or no orientation to go with them. Name "
            "them with --position-columns, --columns and --columns-are, or leave "
            "--position-columns and --length-unit out."
        )
    return found


def find_length_scale(
    table: Table, form: ImuFormat, position: Group, given: MotionSettings
) -> float | None:
    """Metres per unit of the positions, or None if neither the file nor the user says.

    A flag that contradicts their titles is refused, unless --position-columns names them too.
    """
    units = {_unit_of(column) for column in position} - {None}
    if len(units) > 1:
        raise InputError(f"{table.path}: {titles(position)} differ in their units. Use one.")
    unit = next(iter(units), None)
    if (
        unit
        and given.metres_per_unit not in (None, METRES_PER[unit])
        and not given.position_columns
    ):
        raise InputError(
            f"{table.path}: the header gives the positions' unit as {unit}. Leave --length-unit "
            "out, or name the columns in --position-columns to insist."
        )
    return given.metres_per_unit or METRES_PER.get(unit or form.length_unit or "")


def _unit_of(column: Column) -> str | None:
    """The unit of length in a title such as "x (mm)" or "pos_x_mm"."""
    text = column.unit or column.name.partition(" ")[2].rpartition(" ")[2]
    return next((u for u, forms in LENGTH_SPELLINGS.items() if re.fullmatch(forms, text)), None)


def _changes(table: Table, position: Group) -> bool:
    changes_early = any(len(set(table.sample(column))) > 1 for column in position)
    return changes_early or moves(table.read(position).values)
