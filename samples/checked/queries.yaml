# What a model might search for, and the tool that it must find.
- { query: customer reports a problem, tool: desk_open_ticket, within: 1 }
- { query: hand over to a specialist, tool: desk_escalate_ticket, within: 3 }
- { query: who is on duty, tool: desk_list_agents }
