<version>
    <api_version>@API_VERSION@</api_version>
    <file>
        <physical_name>@PROGRAM@</physical_name>
        <main_program/>
    </file>
@LIBRARIES@</version>
