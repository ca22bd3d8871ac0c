<daemons>
    <daemon>
      <cmd>script_validator -d 2 --app kindred --credit_from_wu --init_script kindred_validate --compare_script kindred_compare</cmd>
      <output>kindred_validator.log</output>
      <pid_file>kindred_validator.pid</pid_file>
    </daemon>
    <daemon>
      <cmd>script_assimilator -d 2 --app kindred --script kindred_assimilate</cmd>
      <output>kindred_assimilator.log</output>
      <pid_file>kindred_assimilator.pid</pid_file>
    </daemon>
</daemons>
