support:
  reset_password: [I forgot my password, reset my login, I am locked out of my account, my password has expired]
  install_software: [install Photoshop on my laptop, I need Excel, can I get Zoom set up, please add Slack to my computer]
  remove_software: [uninstall this program, take that app off my machine, remove it please]
  report_fault: [the printer is jammed, my screen keeps flickering, the wifi is down, it crashes all the time]
  request_equipment: [I need a new keyboard, can I order a second monitor, request a headset]
  return_equipment: [I want to give this back, where do I hand in my old kit, how do I return it]
  ticket_status: [any news on my ticket, has my request been handled, what is the status of case 4412]
  greet: [hi, hello there, good morning]
grown:
  intent: install_software
  frames: ["install {}", "I need {} on my laptop", "can you set up {}", "please put {} on my computer", "I want {} installed", "how do I get {}", "download {} for me"]
  things: [Photoshop, Excel, Zoom, Slack, Chrome, Outlook, Python, Teams]
plain:
  reset_password: [can't sign in, I need a new password, password help]
  install_software: [could you put Firefox on my PC, I'd like AutoCAD installed]
  remove_software: [delete this application, get rid of that toolbar]
  report_fault: [the projector is broken, no internet on the third floor, my computer froze]
  request_equipment: [may I have a webcam, I could use a docking station]
  return_equipment: ["I'm leaving, who takes my devices", sending back my old phone]
  ticket_status: [is anyone working on my issue, update on ticket 90 please]
  greet: [hey, howdy]
verb:
  remove_software: [uninstall Photoshop from my laptop, remove Zoom, take Slack off my computer]
  report_fault: [Excel crashes all the time, my keyboard is broken, Zoom is down, the second monitor keeps flickering]
  return_equipment: [I want to return the headset, where do I hand in my keyboard]
  request_equipment: [I need a new printer, can I order a bigger screen]
  ticket_status: [any news on my Photoshop ticket, has my monitor request been handled]
  reset_password: [I forgot my Slack password]
negation:
  none or remove_software: [don't install Photoshop, I don't need Excel]
  none: [do not reset my password, I don't want to uninstall anything, I don't want to return it]
  none or return_equipment: [I don't need a new keyboard]
  reset_password: [I don't remember my password]
  report_fault: [the speakers don't work, "I don't want a new monitor, mine just keeps flickering"]
  ticket_status: [I haven't heard anything about my ticket]
typos:
  reset_password: [i frogot my pasword, rest my passwrod]
  install_software: [instal photoshp, plese add slak to my compter]
  remove_software: [unistall this progam]
  report_fault: [the pritner is jamed, wfii is dwon]
  request_equipment: [i ned a new keybaord, a secnd moniter]
  ticket_status: [any nwes on my tikcet]
  greet: [hlelo]
  return_equipment: [how do i retrun it]
gibberish:
  none: [hhjjkk, zxczxc, oiuoiu oiu, gggggg, rtyfgh vbn, "---", ksjdhf, a1s2d3]
other_topic:
  none: [what's for lunch, how many holidays do I have left, book a table for four, install a new kitchen sink, what is the weather in Oslo, I love hiking, who wrote Emma, send flowers to my wife, when is the next train, how do vaccines work, purple, I forgot my anniversary]
