# For `snakemake --sdm conda`. The versions are those of requirements.txt. conda-forge lacks the simulators
# at these versions, so pip installs everything. Jobs use the actionscape that runs Snakemake.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - cloudpickle==3.1.3
      - cmaes==0.13.1
      - dm_control==1.0.54
      - gymnasium==1.4.0
      - h5py==3.16.0
      - ImageIO==2.39.0
      - Jinja2==3.1.6
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - mujoco==4.2.0
      - mujoco-menagerie==2026.11.3
      - numba==0.68.1
      - numpy==2.4.6
      - pandas==3.1.2
      - platformdirs==4.16.0
      - plotly==7.3.0
      - pydantic==2.14.4
      - PyYAML==6.0.5
      - scipy==1.17.1
      - seaborn==0.13.2
      - Shimmy==2.1.0
      - stable_baselines3==2.9.2
      - torch==2.13.0
      - tqdm==4.70.2
