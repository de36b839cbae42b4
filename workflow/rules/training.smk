rule train_agent:
    input:
        gains=lambda w: build.made_from(run_of(w), gains_of(w))[0],
    output:
        f"{ROOT}/runs/{{task}}/{{mode}}/seed{{seed}}.h5",
    log:
        f"{ROOT}/logs/runs/{{task}}/{{mode}}/seed{{seed}}.log",
    conda:
        "../../envs/actionscape.yaml"
    resources:
        runtime=lambda w, attempt: runtime_of(run_of(w), attempt),
        mem_mb=lambda w, attempt: memory_of(run_of(w), attempt),
    params:
        job=lambda w: build.job(run_of(w)),
    script:
        "../scripts/train_agent.py"
