"""How to read each kind of figure, by the function that draws it."""

CAPTIONS = {
    "figures.curves:learning_curves": (
        "The return of training episodes: the line is the mean over seeds, the band one standard deviation. "
        "Higher and earlier is better. An inset magnifies curves that end close together."
    ),
    "figures.curves:against_gradient_steps": (
        "Large batches (dashed) beside the default (solid), at equal numbers of gradient steps. Where the dashed "
        "line is not higher, noisy gradients are not what holds that mode back."
    ),
    "figures.curves:single_run": "Each episode's return in one run, with a moving mean. Other seeds can differ widely.",
    "figures.curves:curves_with_seeds": (
        "Left, the mean and standard deviation over seeds. Right, a dot for where each seed ends: "
        "a learner that sometimes collapses shows as a split."
    ),
    "figures.surfaces:return_and_loss": (
        "The return and the negated loss as the weights move along two random directions from the trained agent "
        "(black line). Up is better. Each panel has its own scale, and the total loss is mostly the critic's error."
    ),
    "figures.surfaces:across_seeds": (
        "Return surfaces of different seeds, each along its own random directions. Compare the kind of shape "
        "along a row, not the place of single hills."
    ),
    "figures.gradients:gradient_quality": (
        "The mean cosine between a minibatch's gradient and a reference from many more samples: 1 is perfect, 0 is "
        "noise. Bands are standard deviations over seeds. At a hollow dot, half or more of the seeds have a reference "
        "that may be mostly noise, which makes the cosine too low."
    ),
    "figures.gradients:cosine_by_batch_size": (
        "The cosine of the trained agent's gradient estimates against the size of the batch. The further right a "
        "line crosses 0.5, the more samples that mode needs for a useful gradient."
    ),
    "figures.skill:equal_skill": (
        "Gradient quality and ruggedness against the return reached, with a dot for each checkpoint. Compare modes "
        "inside the grey range: a gap there is not merely an effect of one agent being further along."
    ),
    "figures.behaviour:behaviour": (
        "What each mode does besides shaping the loss, from step 0 on. Torques are shares of their limit. "
        "Many torques at their limit that also flip sign mean that the controller chatters."
    ),
    "figures.gains:step_responses": (
        "How much of a step in the target each joint has covered, on a rig that holds the robot in the air. "
        "A good response rises fast to 1 and stays, unless the motor is too weak for gravity or a spring. "
        "The error is the mean absolute one, in rad or rad/s."
    ),
    "figures.gains:gain_sweep": (
        "From soft to stiff gains around the tuned or given ones. Bars are 95% intervals over seeds, and the level "
        "line is torque control. Tracking error and saturation are measured on the rig. Where the return changes "
        "along a line as much as it does between modes, the gains decide the outcome."
    ),
}
