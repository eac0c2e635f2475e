"""The real XL330 of Rhoban's BAM, at a gain that neither the fit nor the choice of model has seen.

The held-out error that a fit reports flatters it, since the model was chosen on all three gains.
Here `auto` chooses and fits a rigid joint three times, each without one gain.
"""

import numpy as np
from measure import Targets

from jointlab import read_log
from jointlab.course.recordings import recording_path
from jointlab.fit.identify import identify_logs


def main() -> int:
    logs = [read_log(path) for path in sorted(recording_path("xl330").glob("*.json"))]
    targets, errors = Targets(), []
    for kp in (100, 200, 800):
        seen = [log for log in logs if not np.any(log.kp == kp)]
        unseen = [log for log in logs if np.any(log.kp == kp)]
        score = identify_logs(seen, validate=unseen, duty_gain=0.002877).validation
        assert score is not None
        errors.append(1e3 * score.mae)
        targets.report(f"Gain {kp}: mean absolute error, mrad", errors[-1])
    targets.report("Their mean", float(np.mean(errors)), at_most=35)
    return targets.exit_status


if __name__ == "__main__":
    raise SystemExit(main())
