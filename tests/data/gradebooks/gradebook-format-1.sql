BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('02c8a62a5ee643e98df16978ca82b602','neurons','2027-03-01 12:00:00.000000','perceptrons');
CREATE TABLE autograder_record (
	assignment VARCHAR(128) NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	format INTEGER NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (assignment, kind, student)
);
INSERT INTO "autograder_record" VALUES('neurons','late-policy','',1,'{"zone":"UTC","grace":"P0D","percent_per_day":10.0}');
CREATE TABLE autograder_result (
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	format INTEGER NOT NULL, 
	fingerprint VARCHAR(32), 
	result TEXT, 
	error TEXT, 
	PRIMARY KEY (assignment, student)
);
INSERT INTO "autograder_result" VALUES('neurons','synthetic-1',1,'a368692a3a6480be59f9089bd9b6217f','{"status":"graded","score":30.0,"max_score":30.0,"exercises":{"perceptron":{"score":10.0,"max_score":10.0,"mistakes":[],"lines":[{"id":"net_input","title":"`net_input` gives z = X·w + b for every row","score":1.0,"max_score":1.0},{"id":"predict","title":"`predict` gives +1 above the threshold and -1 below it","score":1.0,"max_score":1.0},{"id":"tie","title":"A row with z exactly 0 counts as +1","score":0.5,"max_score":0.5},{"id":"update","title":"One epoch of `fit` moves the weights and the bias as the rule says","score":2.5,"max_score":2.5},{"id":"epochs","title":"`fit` runs `n_epochs` epochs, on separable data and on data that is not","score":1.0,"max_score":1.0},{"id":"iris_and_xor","title":"`fit` is right on Iris (both pairs, raw and standardised) and on XOR","score":1.0,"max_score":1.0},{"id":"shapes","title":"`fit` is right for any valid data: one row, one class, any width, hundreds of rows","score":0.5,"max_score":0.5},{"id":"history","title":"`errors_` or `losses_` records each epoch","score":1.0,"max_score":1.0},{"id":"returns_self","title":"Training returns the model itself","score":0.5,"max_score":0.5},{"id":"keeps_inputs","title":"Training leaves `X` and `y` unchanged","score":0.5,"max_score":0.5},{"id":"starts_afresh","title":"Every `fit` starts afresh, and the same arguments give the same result","score":0.5,"max_score":0.5}],"faults":[]},"adaline":{"score":10.0,"max_score":10.0,"mistakes":[],"lines":[{"id":"net_input","title":"`net_input` gives z = X·w + b for every row","score":1.0,"max_score":1.0},{"id":"predict","title":"`predict` gives +1 above the threshold and -1 below it","score":1.0,"max_score":1.0},{"id":"tie","title":"A row with z exactly 0 counts as +1","score":0.5,"max_score":0.5},{"id":"update","title":"One epoch of `fit` moves the weights and the bias as the rule says","score":2.5,"max_score":2.5},{"id":"epochs","title":"`fit` runs `n_epochs` epochs, on separable data and on data that is not","score":1.0,"max_score":1.0},{"id":"iris_and_xor","title":"`fit` is right on Iris (both pairs, raw and standardised) and on XOR","score":1.0,"max_score":1.0},{"id":"shapes","title":"`fit` is right for any valid data: one row, one class, any width, hundreds of rows","score":0.5,"max_score":0.5},{"id":"history","title":"`errors_` or `losses_` records each epoch","score":1.0,"max_score":1.0},{"id":"returns_self","title":"Training returns the model itself","score":0.5,"max_score":0.5},{"id":"keeps_inputs","title":"Training leaves `X` and `y` unchanged","score":0.5,"max_score":0.5},{"id":"starts_afresh","title":"Every `fit` starts afresh, and the same arguments give the same result","score":0.5,"max_score":0.5}],"faults":[]},"sgd":{"score":10.0,"max_score":10.0,"mistakes":[],"lines":[{"id":"net_input","title":"`net_input` gives z = X·w + b for every row","score":0.5,"max_score":0.5},{"id":"predict","title":"`predict` gives +1 above the threshold and -1 below it","score":0.5,"max_score":0.5},{"id":"tie","title":"A row with z exactly 0 counts as +1","score":0.5,"max_score":0.5},{"id":"update","title":"One epoch of `fit` moves the weights and the bias as the rule says","score":2.5,"max_score":2.5},{"id":"epochs","title":"`fit` runs `n_epochs` epochs, on separable data and on data that is not","score":0.5,"max_score":0.5},{"id":"iris_and_xor","title":"`fit` is right on Iris (both pairs, raw and standardised) and on XOR","score":0.5,"max_score":0.5},{"id":"shapes","title":"`fit` is right for any valid data: one row, one class, any width, hundreds of rows","score":0.5,"max_score":0.5},{"id":"history","title":"`errors_` or `losses_` records each epoch","score":0.5,"max_score":0.5},{"id":"shuffle","title":"With `shuffle`, each epoch visits every row once, with its label, in a new random order","score":1.5,"max_score":1.5},{"id":"partial_fit","title":"`partial_fit` makes one pass in order, from the current weights","score":1.0,"max_score":1.0},{"id":"returns_self","title":"Training returns the model itself","score":0.5,"max_score":0.5},{"id":"keeps_inputs","title":"Training leaves `X` and `y` unchanged","score":0.5,"max_score":0.5},{"id":"starts_afresh","title":"Every `fit` starts afresh, and the same arguments give the same result","score":0.5,"max_score":0.5}],"faults":[]}},"notes":[],"answers":{"perceptron":"3577f14964125e72769a50324a6701d7","adaline":"f575916863aa219813880b08a59da082","sgd":"dadb1c2274037d4a29cd0e9ba2e0a1e3","written-separable":"6df9c642114727ae0b01362916c30b92","written-xor":"6df9c642114727ae0b01362916c30b92","written-loss":"6df9c642114727ae0b01362916c30b92","written-scaling":"6df9c642114727ae0b01362916c30b92","written-sgd":"6df9c642114727ae0b01362916c30b92"},"upload":"12b3a50b6e6476f280b6af73c9134d77"}',NULL);
INSERT INTO "autograder_result" VALUES('neurons','synthetic-2',1,'f012d3f0dcdb93d7c624a5d3037b5c2d','{"status":"graded","score":29.5,"max_score":30.0,"exercises":{"perceptron":{"score":9.5,"max_score":10.0,"mistakes":["tie-negative"],"lines":[{"id":"net_input","title":"`net_input` gives z = X·w + b for every row","score":1.0,"max_score":1.0},{"id":"predict","title":"`predict` gives +1 above the threshold and -1 below it","score":1.0,"max_score":1.0},{"id":"tie","title":"A row with z exactly 0 counts as +1","score":0.0,"max_score":0.5},{"id":"update","title":"One epoch of `fit` moves the weights and the bias as the rule says","score":2.5,"max_score":2.5},{"id":"epochs","title":"`fit` runs `n_epochs` epochs, on separable data and on data that is not","score":1.0,"max_score":1.0},{"id":"iris_and_xor","title":"`fit` is right on Iris (both pairs, raw and standardised) and on XOR","score":1.0,"max_score":1.0},{"id":"shapes","title":"`fit` is right for any valid data: one row, one class, any width, hundreds of rows","score":0.5,"max_score":0.5},{"id":"history","title":"`errors_` or `losses_` records each epoch","score":1.0,"max_score":1.0},{"id":"returns_self","title":"Training returns the model itself","score":0.5,"max_score":0.5},{"id":"keeps_inputs","title":"Training leaves `X` and `y` unchanged","score":0.5,"max_score":0.5},{"id":"starts_afresh","title":"Every `fit` starts afresh, and the same arguments give the same result","score":0.5,"max_score":0.5}],"faults":[{"lines":["tie"],"message":"`predict` does not give the expected values.","mistakes":[{"id":"tie-negative","says":"Your threshold gives -1 where z is exactly 0.","hint":"The rule gives +1 where z is exactly 0. Try your `predict` with zero weights and bias."}],"where":"","code":"","tables":[{"caption":"The case","header":[],"rows":[["w_","[1]"],["b_","-1"],["X","[[1], [1]]"]]},{"caption":"The rows that differ","header":["x","z","yours","expected"],"rows":[["[1]","0","-1","1"],["[1]","0","-1","1"]]}],"plots":[],"keeps_other_mistakes":false,"stopped":false,"behaviour":"751ee1ad1aa4"}]},"adaline":{"score":10.0,"max_score":10.0,"mistakes":[],"lines":[{"id":"net_input","title":"`net_input` gives z = X·w + b for every row","score":1.0,"max_score":1.0},{"id":"predict","title":"`predict` gives +1 above the threshold and -1 below it","score":1.0,"max_score":1.0},{"id":"tie","title":"A row with z exactly 0 counts as +1","score":0.5,"max_score":0.5},{"id":"update","title":"One epoch of `fit` moves the weights and the bias as the rule says","score":2.5,"max_score":2.5},{"id":"epochs","title":"`fit` runs `n_epochs` epochs, on separable data and on data that is not","score":1.0,"max_score":1.0},{"id":"iris_and_xor","title":"`fit` is right on Iris (both pairs, raw and standardised) and on XOR","score":1.0,"max_score":1.0},{"id":"shapes","title":"`fit` is right for any valid data: one row, one class, any width, hundreds of rows","score":0.5,"max_score":0.5},{"id":"history","title":"`errors_` or `losses_` records each epoch","score":1.0,"max_score":1.0},{"id":"returns_self","title":"Training returns the model itself","score":0.5,"max_score":0.5},{"id":"keeps_inputs","title":"Training leaves `X` and `y` unchanged","score":0.5,"max_score":0.5},{"id":"starts_afresh","title":"Every `fit` starts afresh, and the same arguments give the same result","score":0.5,"max_score":0.5}],"faults":[]},"sgd":{"score":10.0,"max_score":10.0,"mistakes":[],"lines":[{"id":"net_input","title":"`net_input` gives z = X·w + b for every row","score":0.5,"max_score":0.5},{"id":"predict","title":"`predict` gives +1 above the threshold and -1 below it","score":0.5,"max_score":0.5},{"id":"tie","title":"A row with z exactly 0 counts as +1","score":0.5,"max_score":0.5},{"id":"update","title":"One epoch of `fit` moves the weights and the bias as the rule says","score":2.5,"max_score":2.5},{"id":"epochs","title":"`fit` runs `n_epochs` epochs, on separable data and on data that is not","score":0.5,"max_score":0.5},{"id":"iris_and_xor","title":"`fit` is right on Iris (both pairs, raw and standardised) and on XOR","score":0.5,"max_score":0.5},{"id":"shapes","title":"`fit` is right for any valid data: one row, one class, any width, hundreds of rows","score":0.5,"max_score":0.5},{"id":"history","title":"`errors_` or `losses_` records each epoch","score":0.5,"max_score":0.5},{"id":"shuffle","title":"With `shuffle`, each epoch visits every row once, with its label, in a new random order","score":1.5,"max_score":1.5},{"id":"partial_fit","title":"`partial_fit` makes one pass in order, from the current weights","score":1.0,"max_score":1.0},{"id":"returns_self","title":"Training returns the model itself","score":0.5,"max_score":0.5},{"id":"keeps_inputs","title":"Training leaves `X` and `y` unchanged","score":0.5,"max_score":0.5},{"id":"starts_afresh","title":"Every `fit` starts afresh, and the same arguments give the same result","score":0.5,"max_score":0.5}],"faults":[]}},"notes":[],"answers":{"perceptron":"7e2f3813bdab5247c9b2228040fede9a","adaline":"f575916863aa219813880b08a59da082","sgd":"dadb1c2274037d4a29cd0e9ba2e0a1e3","written-separable":"6df9c642114727ae0b01362916c30b92","written-xor":"6df9c642114727ae0b01362916c30b92","written-loss":"6df9c642114727ae0b01362916c30b92","written-scaling":"6df9c642114727ae0b01362916c30b92","written-sgd":"6df9c642114727ae0b01362916c30b92"},"upload":"d888ded6d78cbf70d5921191972fa640"}',NULL);
INSERT INTO "autograder_result" VALUES('neurons','synthetic-3',1,'bb27cafcf609c6b3709e9064df83a276','{"status":"unreadable","score":null,"max_score":30.0,"exercises":{},"notes":["neurons.ipynb is damaged or cut short: its JSON cannot be read (Expecting property name enclosed in double quotes: line 1 column 2 (char 1))."],"answers":{},"upload":"175c047aa916b321cd283dbd722e24b7"}',NULL);
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('d84a238eea27435b8808bf7590c20aa5','perceptron','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
INSERT INTO "base_cell" VALUES('33164431c7284e9d8c6965d2948a365c','perceptron-check','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('b8d0d6d6468a43eeb15b493c9cf393c7','written-separable','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('129b4a19b7df4e8281b92f43a7118148','written-separable','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
INSERT INTO "base_cell" VALUES('26807efe39084e6da2a5a671d3bf36db','written-xor','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('f242712a43d943bd95d9641a7bacdfcf','written-xor','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
INSERT INTO "base_cell" VALUES('9a861dd7310b43808d7c2f83d3b4fe3d','adaline','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
INSERT INTO "base_cell" VALUES('5c5b06e38b5f406b9481e6d5c07b2e1c','adaline-check','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('4c28567f5d644c0ebd2895b798663074','written-loss','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('34896c2b45cf40c7aaeca377b4f644c2','written-loss','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
INSERT INTO "base_cell" VALUES('84ecadc176a0418595a6fc982f723f21','written-scaling','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('3c876a81acee4c2e89c52aa598fd0831','written-scaling','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
INSERT INTO "base_cell" VALUES('d46dfef05b794d19afdba60bdf6dd852','sgd','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
INSERT INTO "base_cell" VALUES('5c8205bcb3f44f8fac71b2d6e546dbde','sgd-check','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('77600c5c77ea463bb7fab4cac6116561','written-sgd','6eec4c23145f4538a4b87d8291f088e2','GradeCell');
INSERT INTO "base_cell" VALUES('0d0639b6d38c4f39aa261abfb8ec5328','written-sgd','6eec4c23145f4538a4b87d8291f088e2','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('fd1e79233b3f4be499667b2eed5928cf','c318a8559b894081a13bb2dca5dc3ff2','d84a238eea27435b8808bf7590c20aa5',NULL,NULL);
INSERT INTO "comment" VALUES('9af5769e28eb4d7c8f60d496a56b7e17','c318a8559b894081a13bb2dca5dc3ff2','129b4a19b7df4e8281b92f43a7118148',NULL,NULL);
INSERT INTO "comment" VALUES('91fe5150d7db47cab5db4cf81da2d72f','c318a8559b894081a13bb2dca5dc3ff2','f242712a43d943bd95d9641a7bacdfcf',NULL,NULL);
INSERT INTO "comment" VALUES('de11a6a102c149ac9de78fb62ffd2e63','c318a8559b894081a13bb2dca5dc3ff2','9a861dd7310b43808d7c2f83d3b4fe3d',NULL,NULL);
INSERT INTO "comment" VALUES('72b3b2bb3a8846a1b347bc64988c0109','c318a8559b894081a13bb2dca5dc3ff2','34896c2b45cf40c7aaeca377b4f644c2',NULL,NULL);
INSERT INTO "comment" VALUES('7867a46b0c1e44d9ac634b468c966f91','c318a8559b894081a13bb2dca5dc3ff2','3c876a81acee4c2e89c52aa598fd0831',NULL,NULL);
INSERT INTO "comment" VALUES('5689e58db5d64e3f9ab5b5b4aa0d993f','c318a8559b894081a13bb2dca5dc3ff2','d46dfef05b794d19afdba60bdf6dd852',NULL,NULL);
INSERT INTO "comment" VALUES('a1b34b96b8314a648d1f0129e169bfb6','c318a8559b894081a13bb2dca5dc3ff2','0d0639b6d38c4f39aa261abfb8ec5328',NULL,NULL);
INSERT INTO "comment" VALUES('98968b52c26d4805b774f7e9caeb44e2','67b384b2a3344ad580b0056b9e128e14','d84a238eea27435b8808bf7590c20aa5',NULL,NULL);
INSERT INTO "comment" VALUES('56e234ca5f3b4f3a8c3c86f08e8425ac','67b384b2a3344ad580b0056b9e128e14','129b4a19b7df4e8281b92f43a7118148',NULL,NULL);
INSERT INTO "comment" VALUES('d64531cf17c94a2184a8081da4f91e5a','67b384b2a3344ad580b0056b9e128e14','f242712a43d943bd95d9641a7bacdfcf',NULL,'A synthetic comment.');
INSERT INTO "comment" VALUES('1fa8d5bea2464ccc9bb6b1ca906a5048','67b384b2a3344ad580b0056b9e128e14','9a861dd7310b43808d7c2f83d3b4fe3d',NULL,NULL);
INSERT INTO "comment" VALUES('bf3038d3a23446b6a1422c03fc7fb431','67b384b2a3344ad580b0056b9e128e14','34896c2b45cf40c7aaeca377b4f644c2',NULL,NULL);
INSERT INTO "comment" VALUES('20ec3d7c70b340c19375d4fc2db2dcd2','67b384b2a3344ad580b0056b9e128e14','3c876a81acee4c2e89c52aa598fd0831',NULL,NULL);
INSERT INTO "comment" VALUES('afe041375ed244b2a880454b321379a2','67b384b2a3344ad580b0056b9e128e14','d46dfef05b794d19afdba60bdf6dd852',NULL,NULL);
INSERT INTO "comment" VALUES('0018d7f2d1754a02ba631a55ea8bb4a8','67b384b2a3344ad580b0056b9e128e14','0d0639b6d38c4f39aa261abfb8ec5328',NULL,NULL);
INSERT INTO "comment" VALUES('5932f08a36024a84b9b2a406eff61017','887c03d4224a4af39580b65a005b5bff','d84a238eea27435b8808bf7590c20aa5',NULL,NULL);
INSERT INTO "comment" VALUES('330288867de948f4b175de2fe0036b3e','887c03d4224a4af39580b65a005b5bff','129b4a19b7df4e8281b92f43a7118148',NULL,NULL);
INSERT INTO "comment" VALUES('0ec93f1b2f8046268070b9a2cb7256a6','887c03d4224a4af39580b65a005b5bff','f242712a43d943bd95d9641a7bacdfcf',NULL,NULL);
INSERT INTO "comment" VALUES('34ed52f3a6e44a38869c3093cb74acd1','887c03d4224a4af39580b65a005b5bff','9a861dd7310b43808d7c2f83d3b4fe3d',NULL,NULL);
INSERT INTO "comment" VALUES('c03673320d1f4ec5be818b7313f8eb21','887c03d4224a4af39580b65a005b5bff','34896c2b45cf40c7aaeca377b4f644c2',NULL,NULL);
INSERT INTO "comment" VALUES('17c9e23b79174fafbcf6b18c8153ee98','887c03d4224a4af39580b65a005b5bff','3c876a81acee4c2e89c52aa598fd0831',NULL,NULL);
INSERT INTO "comment" VALUES('de19577ab8904899ac747dd6b6bc1a4a','887c03d4224a4af39580b65a005b5bff','d46dfef05b794d19afdba60bdf6dd852',NULL,NULL);
INSERT INTO "comment" VALUES('e2b48f75ee8746aba31989c41faada7a','887c03d4224a4af39580b65a005b5bff','0d0639b6d38c4f39aa261abfb8ec5328',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('perceptrons');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('ff2d9c7faa864c579a3e9b6e03b0e1b5','c318a8559b894081a13bb2dca5dc3ff2','33164431c7284e9d8c6965d2948a365c',10.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('b6e9ed5bcef34569a8771a9918a92f19','c318a8559b894081a13bb2dca5dc3ff2','b8d0d6d6468a43eeb15b493c9cf393c7',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('4979114e01fa495fb8e1a904f0166345','c318a8559b894081a13bb2dca5dc3ff2','26807efe39084e6da2a5a671d3bf36db',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('2b61d7c51e7d47d6b1a41d4593470ac8','c318a8559b894081a13bb2dca5dc3ff2','5c5b06e38b5f406b9481e6d5c07b2e1c',10.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('b384fe9092ec4ad6b3baed351ce40b8f','c318a8559b894081a13bb2dca5dc3ff2','4c28567f5d644c0ebd2895b798663074',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('6203978f08a7416ea99c58b2c9377091','c318a8559b894081a13bb2dca5dc3ff2','84ecadc176a0418595a6fc982f723f21',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('9b53c310cc4f4497843e705bc92a3302','c318a8559b894081a13bb2dca5dc3ff2','5c8205bcb3f44f8fac71b2d6e546dbde',10.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ec6827c42d904a04b637ef8aa74ef680','c318a8559b894081a13bb2dca5dc3ff2','77600c5c77ea463bb7fab4cac6116561',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('b06e253b9e044dc48a877ae66ad32759','67b384b2a3344ad580b0056b9e128e14','33164431c7284e9d8c6965d2948a365c',9.5,NULL,NULL,0);
INSERT INTO "grade" VALUES('b56cb4a15b964267912ebda4d08459fb','67b384b2a3344ad580b0056b9e128e14','b8d0d6d6468a43eeb15b493c9cf393c7',NULL,1.5,NULL,0);
INSERT INTO "grade" VALUES('aa8a36c8aeea4d2dbc164f12f686ddfc','67b384b2a3344ad580b0056b9e128e14','26807efe39084e6da2a5a671d3bf36db',NULL,1.5,NULL,0);
INSERT INTO "grade" VALUES('b23d938cdefd4b1fa8096d1c97b3d810','67b384b2a3344ad580b0056b9e128e14','5c5b06e38b5f406b9481e6d5c07b2e1c',10.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a50ec9de77924d8a97e4ba54cdb11fc3','67b384b2a3344ad580b0056b9e128e14','4c28567f5d644c0ebd2895b798663074',NULL,1.5,NULL,0);
INSERT INTO "grade" VALUES('35e4c7c3f3774f838cdca361eb9b1c68','67b384b2a3344ad580b0056b9e128e14','84ecadc176a0418595a6fc982f723f21',NULL,1.5,NULL,0);
INSERT INTO "grade" VALUES('074972cc616e4be3a89285527e3467fa','67b384b2a3344ad580b0056b9e128e14','5c8205bcb3f44f8fac71b2d6e546dbde',10.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('88e55adb394642b181f70a9ed475f6ef','67b384b2a3344ad580b0056b9e128e14','77600c5c77ea463bb7fab4cac6116561',NULL,1.5,NULL,0);
INSERT INTO "grade" VALUES('78827fc5986b47daa0b554522701f172','887c03d4224a4af39580b65a005b5bff','33164431c7284e9d8c6965d2948a365c',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('74dfff6bffc84948902c1596e4d84b0c','887c03d4224a4af39580b65a005b5bff','b8d0d6d6468a43eeb15b493c9cf393c7',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('bb0d3128ada54f32878343e3f665e132','887c03d4224a4af39580b65a005b5bff','26807efe39084e6da2a5a671d3bf36db',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('d1ceb68d5c9e4ddbb270f30b08094068','887c03d4224a4af39580b65a005b5bff','5c5b06e38b5f406b9481e6d5c07b2e1c',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('a5217267e6a94a51a65728a12c2f456c','887c03d4224a4af39580b65a005b5bff','4c28567f5d644c0ebd2895b798663074',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('cf8454f17b55485f8dada1eb0df6b6fe','887c03d4224a4af39580b65a005b5bff','84ecadc176a0418595a6fc982f723f21',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('1c9409b4b1664dfa80d07100242b0446','887c03d4224a4af39580b65a005b5bff','5c8205bcb3f44f8fac71b2d6e546dbde',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('297cee7c05a34fffac4a774f51f57b7a','887c03d4224a4af39580b65a005b5bff','77600c5c77ea463bb7fab4cac6116561',NULL,NULL,NULL,1);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('33164431c7284e9d8c6965d2948a365c',10.0,'code');
INSERT INTO "grade_cells" VALUES('b8d0d6d6468a43eeb15b493c9cf393c7',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('26807efe39084e6da2a5a671d3bf36db',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('5c5b06e38b5f406b9481e6d5c07b2e1c',10.0,'code');
INSERT INTO "grade_cells" VALUES('4c28567f5d644c0ebd2895b798663074',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('84ecadc176a0418595a6fc982f723f21',2.0,'markdown');
INSERT INTO "grade_cells" VALUES('5c8205bcb3f44f8fac71b2d6e546dbde',10.0,'code');
INSERT INTO "grade_cells" VALUES('77600c5c77ea463bb7fab4cac6116561',2.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('6eec4c23145f4538a4b87d8291f088e2','neurons','02c8a62a5ee643e98df16978ca82b602','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('d84a238eea27435b8808bf7590c20aa5');
INSERT INTO "solution_cells" VALUES('129b4a19b7df4e8281b92f43a7118148');
INSERT INTO "solution_cells" VALUES('f242712a43d943bd95d9641a7bacdfcf');
INSERT INTO "solution_cells" VALUES('9a861dd7310b43808d7c2f83d3b4fe3d');
INSERT INTO "solution_cells" VALUES('34896c2b45cf40c7aaeca377b4f644c2');
INSERT INTO "solution_cells" VALUES('3c876a81acee4c2e89c52aa598fd0831');
INSERT INTO "solution_cells" VALUES('d46dfef05b794d19afdba60bdf6dd852');
INSERT INTO "solution_cells" VALUES('0d0639b6d38c4f39aa261abfb8ec5328');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('430a23de9abe44d192efe7ffd8d9a38b','intro','markdown',1,'','42581cff6a26e3cd1f7e3ebf917dfe50','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('94a6a007aa9e4718a98bac03932ae5da','setup','code',1,'','ac753fee83682ce73f455fe09b5b27e5','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('2f0444ac05d54b99b1a064465ed4191e','neuron','markdown',1,'','5035587ef92cf772ed6ba2f7a34ac9b6','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('81fb60c47c5a48d8827fbbab73dc0e18','show-data','code',1,'','75895287fd6aed1a13fd8c7dc4eda19b','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('9a6aed2498fe4c3888cac3dbb9f4719c','contract','markdown',1,'','63749730d4d63740c97bece1881a262a','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('85b2c91dc34049f98ecd92643bf06458','perceptron-rule','markdown',1,'','38f0fb215bc5031260af3152efc86132','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('d7b3fbd5e32b4d35852c702c33d9e7aa','perceptron','code',0,'','452479a9dcb72c38ae8de38d0ea36a4f','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('8437dca4ca1b4c1eb0399c486c35fb9b','perceptron-check','code',1,'','a15492568dbd03a82f7543640cdf4b46','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('d562f1745eb949ceb1328414683de84b','iris-text','markdown',1,'','c32ac42b603a9ecf9994ad386243b6c2','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('914c5d1c1d64462984a12027687a0bf2','iris-experiment','code',1,'','5d762b7d1df44282f7c1b665fb93b395','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('9651a05956f6453ea55eaf8dc22506b8','question-separable','markdown',1,'','91e53807210b4d5f73874a2b0ca52b3c','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('234edbd61db94ca3919c27c999752776','written-separable','markdown',0,'','70796a854442c9fc1846cc7c71fc4995','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('c9566021b0134c0c8f7aa3b4664c442e','xor-text','markdown',1,'','6ddad5e487dadc0c4464a97bdb0a8e5c','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('7917e1dbf7dc40c1a1f65c5a0e501d24','xor-experiment','code',1,'','d7a11980186d5867580ed4158a42c1be','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('46762364ced2470db89ca253d2637d3f','question-xor','markdown',1,'','655514ef20dc4d15730a2f8ac96fb301','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('ca0d071fbc95437aaf52d5635212f8e6','written-xor','markdown',0,'','bfd1ac3ad1d24742ae71678eb72adec1','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('ebf24776532d415fb60a41e1742dc330','adaline-rule','markdown',1,'','9aa2cdc3d6d77acd1a89ab3cdf5cb2cf','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('66dc46032a054e73bb7509699918f419','adaline','code',0,'','1ea1a7dfdde3e7c7e1c03208ba803646','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('f7022671b59e4a67a0e9fa112dd33c79','adaline-check','code',1,'','98e51224d0205add27405094785f929c','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('31aa9147bff440fbae94eeef7a8ff1d6','adaline-text','markdown',1,'','ebf1707e93fdc9f997f30d9ed60a2313','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('3332995e05c1424eb670590f834a35da','adaline-experiment','code',1,'','a90f24a8903cd29cc8138fcb860dfec2','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('b3893f37112147d1a556673439222cef','question-loss','markdown',1,'','a6ad1c653dd4556fa382cc32e39e042c','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('595cb1ba1be247799e72b02371163d36','written-loss','markdown',0,'','ee365e99bd599d8badc73abaf618e5ea','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('47805e8352904fc99612cce6c653fe3d','scaling-text','markdown',1,'','087f6a9ef5f0de3dcabf7738014fecb4','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('f0820efbc24545eb972d1641d06d0802','scaling-experiment','code',1,'','6e2b582e2624ea77f0c1b334a763eabc','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('841227c5154a43aaa8c17cbb06e29479','question-scaling','markdown',1,'','f7334a51f695599d3a2120b23d1bdbf3','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('c36c400fd2f94af684435c5ef6045555','written-scaling','markdown',0,'','4db503e2850183f1f13b70eb6a7a32bf','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('a55c6cdb73974868a8c9a0d9a34e4e3b','sgd-rule','markdown',1,'','08419a94b5ebd55026af165fae0db6ec','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('6a8b5147bc8846a3bebbbb4d56855583','sgd','code',0,'','3bfdd4632bfe4f24a99f32124ada6496','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('ccda45418e0945f5800ea2086f5a255d','sgd-check','code',1,'','e52db286e375cfb0093415c8fe6b1ef3','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('a384295ae3f841e6928ad34d5c0fb08d','sgd-text','markdown',1,'','48bf483cf6c68a46ac54a5c746b1cbc5','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('58631f3737574934a7e58e8a6e78c78d','sgd-experiment','code',1,'','18946081484198826cef14377eef6833','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('09dca7d9af074223a274d98d6c0a32ec','question-sgd','markdown',1,'','5cb4b1afd417d3f16a3298bbe0486d16','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('06bc482cb4594b618907eed08ba7a04d','written-sgd','markdown',0,'','33696d90a79ed7546abf1da102c2fac4','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('b44fc953c81c4def8f627f8c9260fbe8','grading','markdown',1,'','81e218bcb41c837ea1437e559b2788be','6eec4c23145f4538a4b87d8291f088e2');
INSERT INTO "source_cell" VALUES('0ee193a8c3d6488bbbc9b5819ef89757','rubric','markdown',1,'','186d7bc644e2b3c052f2b1cfbfef98f6','6eec4c23145f4538a4b87d8291f088e2');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('synthetic-1',NULL,NULL,NULL,NULL);
INSERT INTO "student" VALUES('synthetic-2',NULL,NULL,NULL,NULL);
INSERT INTO "student" VALUES('synthetic-3',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('6c31da32b4784f06a160255b40918b66','02c8a62a5ee643e98df16978ca82b602','synthetic-1','2027-03-01 10:00:00.000000',NULL);
INSERT INTO "submitted_assignment" VALUES('0734f7ca05d04ac49e7630c681f9d96d','02c8a62a5ee643e98df16978ca82b602','synthetic-2','2027-03-03 10:00:00.000000','1970-01-02 00:00:00.000000');
INSERT INTO "submitted_assignment" VALUES('26db0b766afe46398e5fac5cbf019a8c','02c8a62a5ee643e98df16978ca82b602','synthetic-3','2027-03-01 10:00:00.000000',NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('c318a8559b894081a13bb2dca5dc3ff2','6c31da32b4784f06a160255b40918b66','6eec4c23145f4538a4b87d8291f088e2',0,NULL);
INSERT INTO "submitted_notebook" VALUES('67b384b2a3344ad580b0056b9e128e14','0734f7ca05d04ac49e7630c681f9d96d','6eec4c23145f4538a4b87d8291f088e2',0,3.7);
INSERT INTO "submitted_notebook" VALUES('887c03d4224a4af39580b65a005b5bff','26db0b766afe46398e5fac5cbf019a8c','6eec4c23145f4538a4b87d8291f088e2',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
