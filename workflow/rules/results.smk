# One rule a stage: find_gains, train_agent, evaluate_agents, map_landscape and measure_gradients.
for stage in STAGES.values():

    rule:
        name:
            stage.rule
        input:
            of_result(stage, build.made_from),
        output:
            f"{ROOT}/{stage.pattern}{stage.suffix}",
        log:
            f"{ROOT}/logs/{stage.pattern}.log",
        localrule: stage.is_local
        conda:
            "../../envs/actionscape.yaml"
        resources:
            runtime=at_each_attempt(stage, runtime_of),
            mem_mb=at_each_attempt(stage, memory_of),
        params:
            order=of_result(stage, lambda result: result.order(parts=build.parts(result))),
        script:
            "../scripts/run_order.py"


# An analysis that would take too long is computed in parts, which its own rule then joins.
PART = "{result}/{digest}-{part}-of-{parts}"


rule analyse_part:
    input:
        lambda w: build.part_made_from(whole(w), f"{ROOT}/parts/{PART.format_map(dict(w.items()))}.h5"),
    output:
        temp(f"{ROOT}/parts/{PART}.h5"),
    log:
        f"{ROOT}/logs/{{result}}-{{digest}}-{{part}}-of-{{parts}}.log",
    conda:
        "../../envs/actionscape.yaml"
    resources:
        runtime=lambda w, attempt: runtime_of(whole(w), attempt, int(w.parts)),
        mem_mb=lambda w, attempt: memory_of(whole(w), attempt),
    params:
        order=lambda w: whole(w).order((int(w.part), int(w.parts))),
    script:
        "../scripts/run_order.py"
