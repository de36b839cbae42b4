def tuned_twin(wildcards):
    gains = gains_of(wildcards)
    twin = plan.tuned_twin(gains)
    return [made_from(gains, twin)] if twin else []


rule find_gains:
    localrule: True
    input:
        tuned=tuned_twin,
        outdated=lambda w: if_outdated(gains_of(w), gains_of(w).path),
    output:
        f"{ROOT}/gains/{{task}}/{{mode}}.yaml",
    log:
        f"{ROOT}/logs/gains/{{task}}/{{mode}}.log",
    conda:
        "../../envs/actionscape.yaml"
    params:
        job=lambda w: gains_of(w).job(),
    script:
        "../scripts/find_gains.py"
