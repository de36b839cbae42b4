rule find_gains:
    input:
        tuned=tuned_twin,
    output:
        f"{ROOT}/gains/{{task}}/{{mode}}.yaml",
    log:
        f"{ROOT}/logs/gains/{{task}}/{{mode}}.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        job=lambda w: build.job(gains_of(w)),
    script:
        "../scripts/find_gains.py"
