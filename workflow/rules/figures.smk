rule draw_figure:
    input:
        lambda w: build.drawn_from(display_of("figure", w.name)),
    output:
        f"{ROOT}/figures/{{name}}.pdf",
        report(
            f"{ROOT}/figures/{{name}}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        f"{ROOT}/figures/{{name}}.csv",
    log:
        f"{ROOT}/logs/figures/{{name}}.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        job=lambda w: display_of("figure", w.name).job(),
        caption=lambda w: CAPTIONS[display_of("figure", w.name).exhibit.function],
    script:
        "../scripts/make_exhibit.py"


rule write_table:
    input:
        lambda w: build.drawn_from(display_of("table", w.name)),
    output:
        report(f"{ROOT}/tables/{{name}}.csv", category="Tables", labels={"table": "{name}"}),
    log:
        f"{ROOT}/logs/tables/{{name}}.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        job=lambda w: display_of("table", w.name).job(),
    script:
        "../scripts/make_exhibit.py"


rule write_report:
    input:
        lambda _: build.drawn_from(displays["report", "report"]),
    output:
        f"{ROOT}/report.html",
    log:
        f"{ROOT}/logs/report.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        job=lambda _: displays["report", "report"].job(),
    script:
        "../scripts/make_exhibit.py"
