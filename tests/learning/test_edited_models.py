"""Models changed after they were built train as in stock SB3, and are analysed as they are or not at all."""

import copy

import gymnasium
import numpy as np
import pytest
import stable_baselines3
import torch
from gymnasium import spaces
from oracle import agent_of, stock_model, torch_loss, weights
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.distributions import SquashedDiagGaussianDistribution
from stable_baselines3.common.logger import Logger
from test_ppo import BUFFER, collect_once
from torch import nn
from torch.nn.modules.module import register_module_forward_hook
from torch.nn.utils import parametrizations, prune
from torch.optim.optimizer import register_optimizer_step_post_hook

from actionscape import PPO, VPG, gradient_quality, landscape, make_env
from actionscape.errors import InputError
from actionscape.learning.sampling import Sampler
from actionscape.runtime.streams import stream

TINY = {"n_steps": 16, "batch_size": 8, "n_epochs": 2, "seed": 0}
SURFACE = {"grid": 3, "samples": 400, "progress": False}
QUALITY = {"samples": 400, "minibatches": 2, "lines": 0, "progress": False}


class Doubled(nn.Linear):
    def forward(self, inputs):
        return 2 * super().forward(inputs)


def actor(policy):
    return policy.mlp_extractor.policy_net


def optimise(policy, parameters):
    policy.optimizer = torch.optim.Adam(parameters, eps=1e-5)


def all_relu(policy):
    for stack in policy.mlp_extractor.children():
        stack[1] = stack[3] = nn.ReLU()


def narrower(policy):
    actor(policy)[2], policy.action_net = nn.Linear(64, 5), nn.Linear(5, 1)
    optimise(policy, policy.parameters())


def plain_log_std(policy):
    del policy.log_std
    policy.log_std = torch.tensor([-1.0])


def alias(policy):
    policy.mlp_extractor.value_net[2].weight.data = actor(policy)[2].weight.data


def transposed(policy):
    actor(policy)[2].weight.data = actor(policy)[2].weight.data.T


def shrink(optimiser, *_):
    optimiser.param_groups[0]["params"][0].data -= 0.1


#: Edits by the words that must name them. These change what the policy computes, or which weights are one.
POLICY_EDITS = {
    "ReLU as policy.mlp_extractor.policy_net.3": lambda p: actor(p).__setitem__(3, nn.ReLU()),
    "LayerNorm as": lambda p: actor(p).insert(1, nn.LayerNorm(64)),
    "activation after": lambda p: actor(p).pop(3),
    "Doubled as policy.value_net": lambda p: setattr(p, "value_net", Doubled(64, 1)),
    "action_net.bias": lambda p: setattr(p.action_net, "bias", None),
    "ParametrizedLinear": lambda p: parametrizations.weight_norm(p.action_net),
    "hook on policy.action_net": lambda p: prune.l1_unstructured(p.action_net, "weight", 0.5),
    "hook on policy.value_net": lambda p: p.value_net.register_forward_hook(lambda _, inputs, out: out + 1),
    "global forward hook": lambda p: register_module_forward_hook(
        lambda module, inputs, out: out / 2 if isinstance(module, nn.Tanh) else None
    ),
    "custom Tanh.forward": lambda p: setattr(actor(p)[1], "forward", torch.sin),
    "custom MlpExtractor.forward_actor": lambda p: setattr(p.mlp_extractor, "forward_actor", lambda x: -actor(p)(x)),
    "Squashed": lambda p: setattr(p, "action_dist", SquashedDiagGaussianDistribution(1)),
    "replaced policy.log_std": plain_log_std,
    "tied weights": lambda p: p.mlp_extractor.value_net.__setitem__(2, actor(p)[2]),
    "tied": alias,
}
GRADIENT_EDITS = {
    "gradient hook on policy.log_std": lambda p: p.log_std.register_hook(torch.neg),
    "gradient hook on policy.value_net.bias": lambda p: p.value_net.bias.register_post_accumulate_grad_hook(
        lambda tensor: setattr(tensor, "grad", -tensor.grad)
    ),
    "backward hook": lambda p: p.action_net.register_full_backward_hook(lambda _, inputs, out: (-inputs[0],)),
    "frozen parameter policy.log_std": lambda p: p.log_std.requires_grad_(False),
    "optimiser without policy.log_std": lambda p: setattr(p, "log_std", nn.Parameter(torch.ones(1))),
    "optimiser without": lambda p: optimise(p, p.value_net.parameters()),
}
UPDATE_EDITS = {
    "hook on the optimiser": lambda p: p.optimizer.register_step_post_hook(shrink),
    "global optimiser hook": lambda p: register_optimizer_step_post_hook(shrink),
    "custom Adam.step": lambda p: setattr(p.optimizer, "step", lambda: None),
    "counts of Adam steps": lambda p: p.optimizer.state[p.log_std].update(
        step=torch.tensor(50.0), exp_avg=torch.ones(1), exp_avg_sq=torch.ones(1)
    ),
}
EDITS = POLICY_EDITS | GRADIENT_EDITS | UPDATE_EDITS


@pytest.fixture
def edit():
    """Applies an edit, and first removes the hook of the last one, which may be global."""
    results = []

    def undo():
        if results and isinstance(last := results.pop(), torch.utils.hooks.RemovableHandle):
            last.remove()

    def apply(change, model):
        undo()
        torch.manual_seed(1)
        results.append(change(model.policy))
        return model

    apply.undo = undo
    yield apply
    undo()


def tiny(learner, **settings):
    """Episodes end, by their time limit, within a rollout."""
    model = learner("MlpPolicy", gymnasium.make("Pendulum-v1", max_episode_steps=6), **TINY | settings)
    model.set_logger(Logger(None, []))
    return model


class At(BaseCallback):
    """Acts once: as the first rollout starts, at one of its steps, or as it ends."""

    def __init__(self, moment, action):
        super().__init__()
        self.moment, self.action = moment, action

    def _at(self, moment):
        if moment == self.moment:
            self.moment = None
            self.action(self.model)
        return True

    def _on_rollout_start(self):
        self._at("start")

    def _on_step(self):
        return self._at(self.n_calls)

    def _on_rollout_end(self):
        self._at("end")


@pytest.mark.parametrize("named", EDITS)
def test_stock_sb3_trains_what_the_kernels_would_miss(named, edit, caplog):
    stock, ours = (edit(EDITS[named], tiny(learner)).learn(32) for learner in (stable_baselines3.PPO, PPO))
    np.testing.assert_array_equal(weights(ours), weights(stock))
    assert caplog.text.count(named) == 1


def test_a_method_patched_on_its_class_counts_too(monkeypatch):
    monkeypatch.setattr(nn.Tanh, "forward", torch.no_grad()(lambda self, inputs: inputs.sin()))
    stock, ours = (tiny(learner).learn(16) for learner in (stable_baselines3.PPO, PPO))
    np.testing.assert_array_equal(weights(ours), weights(stock))


def test_float64_weights_fail_as_in_stock_sb3():
    model = tiny(PPO)
    model.policy.double()
    with pytest.raises(RuntimeError, match="same dtype"):
        model.learn(16)
    with pytest.raises(InputError, match="float64"):
        landscape(model, "Pendulum-v1", **SURFACE)


@pytest.mark.parametrize(
    ("change", "settings"),
    [
        (all_relu, {}),
        (narrower, {}),
        (transposed, {}),
        (lambda p: optimise(p, list(p.parameters())[::-1]), {}),
        (lambda p: None, {"target_kl": 1e-4, "learning_rate": 3e-3}),
    ],
    ids=["all relu", "narrower", "transposed", "reordered optimiser", "early stop"],
)
def test_the_kernels_follow_edits_that_they_cover_and_leave_torchs_gradients(change, settings, edit, caplog):
    stock, ours = (edit(change, tiny(learner, **settings)) for learner in (stable_baselines3.PPO, PPO))
    for _ in range(2):
        ours.rollout_buffer = copy.deepcopy(collect_once(stock))
        for model in (stock, ours):
            np.random.seed(5)
            model.train()
    for mine, theirs in zip(ours.policy.parameters(), stock.policy.parameters(), strict=True):
        torch.testing.assert_close((mine, mine.grad), (theirs, theirs.grad), atol=5e-6, rtol=1e-3)
        states = ours.policy.optimizer.state[mine], stock.policy.optimizer.state[theirs]
        torch.testing.assert_close(*states, atol=1e-5, rtol=1e-3)
    assert (stock._n_updates < 4) == bool(settings)
    assert "stock SB3" not in caplog.text


def rebind(policy):
    policy.load_from_vector(1.2 * policy.parameters_to_vector())


def replace_head(policy):
    policy.action_net = nn.Linear(64, 1)


MID_ROLLOUT = {"rebind": rebind, "new head": replace_head, "all relu": all_relu} | {
    name: change for name, change in POLICY_EDITS.items() if name not in ("Squashed", "replaced policy.log_std")
}


@pytest.mark.parametrize(
    ("name", "moment"), [*((name, 6) for name in MID_ROLLOUT), ("LayerNorm as", "start"), ("rebind", 16)]
)
def test_a_rollout_follows_a_callbacks_edit_from_that_moment(name, moment, edit):
    buffers = []
    for learner in (stable_baselines3.PPO, PPO):
        edit.undo()
        model = tiny(learner, policy_kwargs={"log_std_init": -25, "ortho_init": False})
        buffers.append(collect_once(model, At(moment, lambda model: edit(MID_ROLLOUT[name], model))))
    for array in set(BUFFER) - {"log_probs"}:
        np.testing.assert_allclose(*(getattr(buffer, array) for buffer in buffers), atol=2e-4, rtol=1e-4, err_msg=array)


def test_a_hook_added_as_a_rollout_ends_sees_that_update():
    calls = []
    tiny(PPO).learn(32, At("end", lambda model: model.policy.log_std.register_hook(calls.append)))
    assert len(calls) == 2 * 2 * 2


def test_the_train_of_a_second_parent_class_runs():
    class Idle(stable_baselines3.PPO):
        def train(self):
            pass

    model = tiny(type("Both", (PPO, Idle), {}))
    before = weights(model)
    np.testing.assert_array_equal(weights(model.learn(16)), before)


@pytest.mark.parametrize("moment", ["start", 3, "end"])
def test_an_episodic_learner_refuses_rather_than_turn_into_stock_ppo(moment):
    model = VPG("MlpPolicy", make_env("cartpole", "native"), 200)
    with pytest.raises(InputError, match="VPG does not support LayerNorm"):
        model.learn(1, At(moment, lambda model: EDITS["LayerNorm as"](model.policy)))


@pytest.mark.parametrize("named", POLICY_EDITS | GRADIENT_EDITS)
def test_the_analyses_name_an_edit_that_they_cannot_honour(named, edit):
    model = edit(EDITS[named], tiny(stable_baselines3.PPO))
    analyse, budget = (landscape, SURFACE) if named in POLICY_EDITS else (gradient_quality, QUALITY)
    with pytest.raises(InputError, match=f"cannot honour .*{named}"):
        analyse(model, "Pendulum-v1", **budget)


@pytest.mark.parametrize("change", [all_relu, narrower, transposed, GRADIENT_EDITS["frozen parameter policy.log_std"]])
def test_a_landscape_is_that_of_the_edited_model(change, edit):
    env = make_env("pendulum")
    model = edit(change, stock_model(env))
    surface = landscape(model, **SURFACE, with_return=False)
    samples = Sampler(env.setup).collect(agent_of(model), 2, stream(0, "landscape buffer", 0)).samples
    for name, term in zip(("loss", "policy_loss", "value_loss"), torch_loss(model, samples).values(), strict=True):
        assert surface[name][1, 1] == pytest.approx(term.item(), rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("method", ["train", "collect_rollouts"])
def test_the_analyses_refuse_a_learner_with_its_own_loss_or_samples(method):
    model = tiny(type("Mine", (PPO,), {method: lambda self: None}))
    with pytest.raises(InputError, match=f"custom Mine.{method}"):
        gradient_quality(model, "Pendulum-v1", **QUALITY)


class Dial(gymnasium.Env):
    observation_space = spaces.Box(0, 1, (1,))

    def __init__(self, action_space):
        self.action_space, self.actions = action_space, []

    def reset(self, *, seed=None, options=None):
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.actions.append(action)
        return np.zeros(1, np.float32), 0.0, False, False, {}


@pytest.mark.parametrize(
    "space",
    [spaces.Box(-0.1, 0.1, (2, 1), dtype) for dtype in (np.float16, np.float32, np.float64)]
    + [spaces.Box(-1e-3, 1e-3, (), np.float64), spaces.Discrete(3, start=-1)],
    ids=str,
)
def test_actions_have_the_type_and_the_extremes_of_stock_sb3s(space):
    stock, ours = Dial(space), Dial(space)
    for learner, env in ((stable_baselines3.PPO, stock), (PPO, ours)):
        collect_once(learner("MlpPolicy", env, n_steps=64, seed=0))
    theirs, mine = np.array(stock.actions), np.array(ours.actions)
    assert (mine.dtype, mine.shape, mine.min(), mine.max()) == (theirs.dtype, theirs.shape, theirs.min(), theirs.max())
    if space.dtype in (np.float32, np.float64):
        assert all(space.contains(np.asarray(action)) for action in ours.actions)
