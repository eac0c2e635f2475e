"""Fit the friction, damping and armature of every joint of a robot.

MODEL is its MJCF or URDF file. A log has the time, the joints' positions, and either their commands
(target angles) or their torques or currents: a table, a ROS bag or a .pt file. All the logs are
fitted together. Numbers are in SI units unless a heading or a flag says otherwise.
"""

import argparse
import sys
from pathlib import Path

from jointlab.cli.fitting import (
    add_output_flags,
    add_unit_flags,
    check_outputs,
    options,
    progress_bar,
    show,
    unit_options,
    write_model,
)
from jointlab.data import InputError

_BY_JOINT = {
    "kp": ("KP", "stiffness of the controller; default: the model's position actuators"),
    "kd": ("KD", "damping of the controller; default: the model's position actuators"),
    "torque_constant": ("K", "N·m at the joint for one unit of the torque column as written"),
    "gear_ratio": ("N", "the angles and speeds are the motors'; -1 turns a joint round"),
}
_SIGNALS = ("position", "command", "torque", "velocity", "command_velocity", "feedforward")
_MODEL_SUFFIXES = (".xml", ".urdf", ".mjcf", ".xacro")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="an MJCF or URDF file")
    parser.add_argument("logs", nargs="+", metavar="LOG")
    add = parser.add_argument_group("the drives", "one number, or a list with commas").add_argument
    for name, (metavar, meaning) in _BY_JOINT.items():
        add(f"--{name.replace('_', '-')}", metavar=metavar, help=meaning)
    add = parser.add_argument_group("the fit").add_argument
    add("--joints", metavar="A,B", help="fit and report only these; lists may follow their order")
    meaning = "correct only these, or none; default: each, if held-out data support it"
    add("--fit", action="append", metavar="links,delay", help=meaning)
    add("--validate", action="extend", nargs="+", default=[], metavar="LOG", help="only scored")
    add = parser.add_argument_group(
        "columns",
        "needed where the headings do not say. COLS is in the model's order of joints: a range of "
        "numbers (2-7), a list with commas, a matrix's name (dof_pos) or a pattern ({joint}_pos)",
    ).add_argument
    add("--time", dest="time_column", metavar="COL")
    for signal in _SIGNALS:
        add(f"--{signal.replace('_', '-')}", dest=f"{signal}_column", metavar="COLS")
    add("--topic", metavar="STATES[,COMMANDS]", help="of a ROS bag")
    add_unit_flags(parser)
    add = add_output_flags(parser, export=False).add_argument
    add("--write", type=Path, metavar="FILE", help="a copy of the model with the fitted values")
    add("--export", choices=["isaaclab"], help="print an actuator configuration")


def run(args: argparse.Namespace) -> int:
    _check_order(args)
    check_outputs(args)

    from jointlab.api.robot import fit_robot
    from jointlab.export.robot import check_target
    from jointlab.readers.robot_log.names import names_in
    from jointlab.readers.robot_model import read_robot
    from jointlab.report.page import write_page

    if args.write:
        joints = names_in(args.joints)
        check_target(read_robot(args.model, joints), args.write, joints)
    columns = {signal: getattr(args, f"{signal}_column") for signal in ("time", *_SIGNALS)}
    with progress_bar() as progress:
        result = fit_robot(
            args.model,
            args.logs,
            fit=args.fit and ",".join(args.fit),
            columns={signal: column for signal, column in columns.items() if column is not None},
            progress=progress,
            **options(args, "validate", "joints", "topic", *_BY_JOINT),
            **unit_options(args),
        )
    report = show(args, result)
    if args.report:
        write_page(args.report, [report])
        print(f"Wrote {args.report}", file=sys.stderr)
    if args.write:
        write_model(result, args.write)
    return 0


def _check_order(args: argparse.Namespace) -> None:
    for log in args.logs:
        if log.lower().endswith(_MODEL_SUFFIXES):
            raise InputError(
                f"{log}: By its name it is a model, and it stands among the logs. Give one model "
                "first, and then the logs: jointlab robot MODEL LOG..."
            )
