# Landscapes and gradient quality. One that would take too long is computed in parts, which its rule then joins.


rule map_landscape:
    input:
        analysis_inputs("landscapes"),
    output:
        f"{ROOT}/landscapes/{{task}}/{{mode}}/seed{{seed}}.h5",
    log:
        f"{ROOT}/logs/landscapes/{{task}}/{{mode}}/seed{{seed}}.log",
    conda:
        "../../envs/actionscape.yaml"
    resources:
        runtime=whole_runtime("landscapes"),
        mem_mb=lambda w, attempt: memory_of(result_of("landscapes", w), attempt),
    params:
        job=lambda w: build.job(result_of("landscapes", w)),
    script:
        "../scripts/analyse_run.py"


rule measure_gradients:
    input:
        analysis_inputs("gradients"),
    output:
        f"{ROOT}/gradients/{{task}}/{{mode}}/seed{{seed}}.h5",
    log:
        f"{ROOT}/logs/gradients/{{task}}/{{mode}}/seed{{seed}}.log",
    conda:
        "../../envs/actionscape.yaml"
    resources:
        runtime=whole_runtime("gradients"),
        mem_mb=lambda w, attempt: memory_of(result_of("gradients", w), attempt),
    params:
        job=lambda w: build.job(result_of("gradients", w)),
    script:
        "../scripts/analyse_run.py"


rule analyse_part:
    input:
        run=run_for_part,
    output:
        temp(f"{ROOT}/parts/{{stage}}/{{task}}/{{mode}}/seed{{seed}}/{{digest}}-{{part}}-of-{{parts}}.h5"),
    log:
        f"{ROOT}/logs/{{stage}}/{{task}}/{{mode}}/seed{{seed}}-{{digest}}-{{part}}-of-{{parts}}.log",
    wildcard_constraints:
        stage="landscapes|gradients",
    conda:
        "../../envs/actionscape.yaml"
    resources:
        runtime=lambda w, attempt: runtime_of(result_of(w.stage, w), attempt, int(w.parts)),
        mem_mb=lambda w, attempt: memory_of(result_of(w.stage, w), attempt),
    params:
        job=lambda w: build.job(result_of(w.stage, w)) | {"part": [int(w.part), int(w.parts)]},
    script:
        "../scripts/analyse_run.py"
